import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { whyNoStart } from "../app/clean-copies.ts";
import { readManifest } from "../app/services.ts";
import { readChecks } from "../checks/files.ts";
import type { Check } from "../domain/checks/check.ts";
import type { Repository, TestRun } from "../domain/qa/repository.ts";
import { crashKey } from "../domain/qa/sweep-finding.ts";
import { MANIFEST_FILE } from "../domain/settings/manifest.ts";
import { INHERITED_SPEC_FILE, InheritedSpec, inherit } from "../domain/spec/inherited-spec.ts";
import type { NewEvent } from "../domain/state/events.ts";
import { Paused } from "../domain/util/errors.ts";
import { parseYaml } from "../domain/util/yaml.ts";
import { sweep } from "../sweep/sweep.ts";
import { readInside } from "../workspace/files.ts";
import { announce, type RunContext } from "./context.ts";
import { runGenerator } from "./generator/run-generator.ts";
import { tryChecks } from "./replay-checks.ts";

const NO_TESTS: TestRun = { passed: [], failed: [], log: "" };

/** Before a repository is changed: gets it running, and records what works. Returns the checkpoint that was tried. */
export async function takeBaseline(context: RunContext): Promise<string | undefined> {
  const { journal } = context;
  const { repository } = journal.history.start;
  if (!repository) return undefined;
  return journal.step("baseline", z.string(), async () => {
    const checkpoint = await journal.step("baseline/manifest", z.string(), () => getRunning(context, repository));
    if (journal.history.ledger.baseline) return checkpoint;
    announce(context, "running the tests and checks that the repository already has");
    const code = await context.copies.codeOf(checkpoint);
    const commands = (await readManifest(code)).tests;
    const tests = commands.length > 0 ? await context.copies.runTests(checkpoint, commands) : NO_TESTS;
    const { events, failingChecks } = await earlierChecks(context, checkpoint, code);
    journal.append(...events, {
      type: "baseline-taken",
      baseline: { commands, tests, failingChecks, crashes: await crashesIn(context, checkpoint) },
    });
    return checkpoint;
  });
}

/** The generator may write the manifest and nothing else, or the baseline would already hold its changes. */
async function getRunning(context: RunContext, { base }: Repository): Promise<string> {
  const { checkpoints } = context;
  const strays = async (checkpoint: string): Promise<string | undefined> => {
    const others = (await checkpoints.changes(base, checkpoint)).filter((file) => file !== MANIFEST_FILE);
    return others.length > 0
      ? `Only ${MANIFEST_FILE} may change now. Undo or delete: ${others.slice(0, 20).join(", ")}.`
      : undefined;
  };
  announce(context, "installing the repository as it stands");
  const failure = await whyNoStart(context.copies, base);
  if (!failure) return base;
  const attempt = context.journal.history.attempts.get("baseline/manifest");
  const task = context.say("generator-manifest", { failure });
  await runGenerator(context, {
    key: `baseline/manifest-${attempt}`,
    system: "generator",
    task,
    moreTools: [],
    objection: strays,
  });
  const checkpoint = await checkpoints.save();
  const problem = (await strays(checkpoint)) ?? (await whyNoStart(context.copies, checkpoint));
  if (!problem) return checkpoint;
  throw new Paused(
    `The repository could not be started as it stands, so nothing was changed. Write ${join(context.workspace, MANIFEST_FILE)} yourself, or resume to try again.\n${problem}`,
  );
}

async function earlierChecks(
  context: RunContext,
  checkpoint: string,
  code: string,
): Promise<{ events: NewEvent[]; failingChecks: Check[] }> {
  const folder = readdirSync(code).find(
    (name) => /^e2e(-\d+)?$/.test(name) && existsSync(join(code, name, INHERITED_SPEC_FILE)),
  );
  const text = folder && (await readInside(code, join(folder, INHERITED_SPEC_FILE)));
  if (!folder || !text) return { events: [], failingChecks: [] };
  const earlier = parseYaml(text, InheritedSpec, join(folder, INHERITED_SPEC_FILE));
  // A checkpoint can hold links, and these files are read outside the sandbox.
  const names = (await context.checkpoints.filesIn(checkpoint)).filter((file) => file.startsWith(`${folder}/checks/`));
  if (names.length === 0) return { events: [], failingChecks: [] };
  for (const name of names)
    if ((await readInside(code, name)) === undefined)
      throw new Paused(`${name} is not a plain file. Remove it and start again.`);

  const { checks, setups } = await readChecks([join(code, folder, "checks")]);
  const results = await tryChecks(context, checkpoint, checks, { setups });
  const passes = (index: number): boolean => results[index]?.status === "passed";
  const kept = checks
    .filter((_, index) => passes(index))
    .map(({ file, check }) => ({ name: basename(file, ".yaml"), check }));
  const { spec, stored } = inherit(earlier, kept);
  return {
    events: [
      { type: "inherited", spec },
      ...Object.entries(setups).map(([name, steps]): NewEvent => ({ type: "setup-saved", name, steps: [...steps] })),
      ...stored.map((each): NewEvent => ({ type: "check-saved", round: 0, stored: each })),
    ],
    failingChecks: checks.filter((_, index) => !passes(index)).map(({ check }) => check),
  };
}

async function crashesIn(context: RunContext, checkpoint: string): Promise<string[]> {
  const maxSeconds = context.journal.history.settings.sweepSeconds;
  if (maxSeconds === 0) return [];
  const { findings } = await sweep({
    browser: context.browser(),
    source: await context.copies.sourceOf(checkpoint),
    signal: context.signal,
    maxSeconds,
  });
  return findings.filter(({ kind, severity }) => kind === "crash" && severity === "error").map(crashKey);
}
