import { join, relative } from "node:path";
import { z } from "zod";
import { whyNoStart } from "../app/clean-copies.ts";
import { readManifest } from "../app/services.ts";
import { readChecks } from "../checks/files.ts";
import { type Baseline, NO_TESTS, type Repository } from "../domain/qa/repository.ts";
import { crashKey } from "../domain/qa/sweep-finding.ts";
import { MANIFEST_FILE } from "../domain/settings/manifest.ts";
import { inherit, NO_SPEC } from "../domain/spec/inherited-spec.ts";
import type { NewEvent } from "../domain/state/events.ts";
import { Paused } from "../domain/util/errors.ts";
import { type DeliveredTests, readDeliveredTests, readSpec } from "../export/delivered-tests.ts";
import { sweep } from "../sweep/sweep.ts";
import { kindOf } from "../workspace/files.ts";
import { announce, type BuildContext } from "./context.ts";
import { runGenerator } from "./generator/run-generator.ts";
import { Guessed, guessManifest } from "./guess-manifest.ts";
import { withOwnTests } from "./own-tests.ts";
import { tryChecks } from "./replay-checks.ts";

/** Before a repository is changed: gets it running, and records what works. Returns the checkpoint that was tried. */
export async function takeBaseline(context: BuildContext): Promise<string | undefined> {
  const { history, journal } = context;
  const { repository } = history.start;
  if (!repository) return undefined;
  return journal.step("baseline", z.string(), async () => {
    const checkpoint = await journal.step("baseline/manifest", z.string(), () => getRunning(context, repository));
    if (history.ledger.baseline) return checkpoint;
    announce(context, "running the tests and checks that the repository already has");
    const code = await context.testBed.copies.codeOf(checkpoint);
    const commands = (await readManifest(code)).tests;
    const tests = commands.length > 0 ? await context.testBed.copies.runTests(checkpoint, commands) : NO_TESTS;
    const delivered = await readDeliveredTests(code);
    const { events, ...checks } = await earlierChecks(context, checkpoint, code, delivered);
    const baseline = { commands, tests, ...checks, crashes: await crashesIn(context, checkpoint) };
    journal.append(...events, {
      type: "baseline-taken",
      baseline: await withOwnTests(context, baseline, checkpoint, delivered),
    });
    return checkpoint;
  });
}

/** The generator may write the manifest and nothing else, or the baseline would already hold its changes. */
async function getRunning(context: BuildContext, repository: Repository): Promise<string> {
  const { base } = repository;
  const { checkpoints } = context.workspace;
  const strays = async (checkpoint: string): Promise<string | undefined> => {
    const others = (await checkpoints.changes(base, checkpoint)).filter((file) => file !== MANIFEST_FILE);
    return others.length > 0
      ? `Only ${MANIFEST_FILE} may change now. Undo or delete: ${others.slice(0, 20).join(", ")}.`
      : undefined;
  };
  announce(context, "installing the repository as it stands");
  const failure = await whyNoStart(context.testBed.copies, base);
  if (!failure) return base;
  const hasManifest = kindOf(join(await context.testBed.copies.codeOf(base), MANIFEST_FILE)) !== "none";
  const guessed: Guessed = hasManifest
    ? {}
    : await context.journal.step("baseline/guess", Guessed, () => guessManifest(context, repository));
  if (guessed.checkpoint) return guessed.checkpoint;
  const attempt = context.history.attempts.get("baseline/manifest");
  const task = context.say("generator-manifest", { failure: guessed.failure ?? failure });
  await runGenerator(context, {
    key: `baseline/manifest-${attempt}`,
    system: "generator",
    task,
    moreTools: [],
    objection: strays,
  });
  const checkpoint = await checkpoints.save();
  const problem = (await strays(checkpoint)) ?? (await whyNoStart(context.testBed.copies, checkpoint));
  if (!problem) return checkpoint;
  throw new Paused(
    `The repository could not be started as it stands, so nothing was changed. Write ${join(context.workspace.dir, MANIFEST_FILE)} yourself, or resume to try again.\n${problem}`,
  );
}

async function earlierChecks(
  context: BuildContext,
  checkpoint: string,
  code: string,
  delivered: DeliveredTests | undefined,
): Promise<{ events: NewEvent[] } & Pick<Baseline, "failingChecks" | "earlierChecks">> {
  if (!delivered) return { events: [], failingChecks: [] };
  const top = join(code, delivered.folder);
  const earlier = (await readSpec(delivered.generated, delivered.folder)) ?? NO_SPEC;
  // A checkpoint can hold links, and these files are read outside the sandbox.
  const paths = delivered.files.filter((path) => path.startsWith("checks/"));
  for (const path of paths)
    if (kindOf(join(top, path)) !== "file")
      throw new Paused(`${delivered.folder}/${path} is not a plain file. Remove it and start again.`);

  const hasChecks = paths.some((path) => /(?<!\/setups)\.(ya?ml|json)$/i.test(path));
  const read = hasChecks ? await readChecks([join(top, "checks")]) : { checks: [], setups: {} };
  const setups = { ...delivered.setups, ...read.setups };
  const results = await tryChecks(context, checkpoint, read.checks, { setups });
  const passes = (index: number): boolean => results[index]?.status === "passed";
  const kept = read.checks
    .filter((_, index) => passes(index))
    .map(({ file, check }) => {
      const path = relative(top, file);
      return { path, name: delivered.checks.find((each) => each.path === path)?.name ?? path, check };
    });
  const { spec, stored } = inherit(earlier, kept);
  return {
    events: [
      { type: "inherited", spec },
      ...Object.entries(setups).map(([name, steps]): NewEvent => ({ type: "setup-saved", name, steps: [...steps] })),
      ...stored.map(
        ({ id, criterion, check }): NewEvent => ({ type: "check-saved", round: 0, stored: { id, criterion, check } }),
      ),
    ],
    failingChecks: read.checks.filter((_, index) => !passes(index)).map(({ check }) => check),
    earlierChecks: stored.map(({ check: _, ...source }) => source),
  };
}

async function crashesIn(context: BuildContext, checkpoint: string): Promise<string[]> {
  const maxSeconds = context.history.settings.sweepSeconds;
  if (maxSeconds === 0) return [];
  const { findings } = await sweep({
    browser: context.testBed.browser(),
    source: await context.testBed.copies.sourceOf(checkpoint),
    signal: context.testBed.signal,
    maxSeconds,
  });
  return findings.filter(({ kind, severity }) => kind === "crash" && severity === "error").map(crashKey);
}
