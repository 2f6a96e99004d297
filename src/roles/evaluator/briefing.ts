// What every evaluator of a round would otherwise spend its first turns on. It is the same for all, and so is cached.

import { join } from "node:path";
import { createPatch } from "diff";
import { clip } from "../../browser/failure.ts";
import { browserTools } from "../../checks/tool/browser-tool.ts";
import { isReadOnly, isUrl } from "../../domain/settings/target.ts";
import { roundsInPlay } from "../../domain/state/accepted-rounds.ts";
import { oneLine, someOf } from "../../domain/util/text.ts";
import { paragraphs, section, specMarkdown } from "../../domain/views/documents.ts";
import { readInside } from "../../workspace/files.ts";
import { currentRound, currentSpec, type QaContext } from "../context.ts";
import { isOwnCode, sourceOverview } from "./source.ts";

const DIFF_CHARACTERS = 12_000;
const MOST_DIFFED_FILES = 40;

/** The generator's account of its work is left out on purpose. */
export async function briefingOn(context: QaContext, checkpoint: string): Promise<string> {
  const { target, repository } = context.history.start;
  const spec = currentSpec(context);
  const later = currentRound(context).stage?.later ?? [];
  const code = await context.testBed.copies.codeOf(checkpoint);
  const [source, page, diff] = await Promise.all([
    sourceOverview(code),
    frontPage(context, checkpoint),
    changesSinceTested(context, checkpoint, code),
  ]);
  const specFile = context.exchange.publish("spec.md", specMarkdown(spec));
  const briefing = context.say("evaluator-briefing", {
    app: paragraphs(
      `The app is "${spec.name}". ${oneLine(spec.overview, 4000)}`,
      target && context.say(isUrl(target) ? "evaluator-url" : "evaluator-folder"),
      repository && context.say("evaluator-change", { changedFile: join(context.exchange.dir, "changed-files.md") }),
      target && isReadOnly(target) && context.say("evaluator-read-only"),
      later.length > 0 &&
        `It is being built in stages. These criteria are not due yet, so ignore what they describe: ${later.join(", ")}.`,
      !target && `The whole spec is in ${specFile}.`,
    ),
    material: paragraphs(section("The front page", page), section("Source", source), diff),
  });
  return context.journal.mask.text(briefing);
}

/** Throws an `AppFailure` if the app does not start. */
async function frontPage({ testBed }: QaContext, checkpoint: string): Promise<string> {
  const app = await (await testBed.copies.sourceOf(checkpoint)).launch();
  const browsing = browserTools({ browser: testBed.browser(), app: async () => app, setups: () => ({}) });
  try {
    return (await browsing.use({})).text;
  } finally {
    await browsing.close();
    await app.stop();
  }
}

/** A repair is where new bugs are, and so is a change to a repository. */
async function changesSinceTested(context: QaContext, checkpoint: string, code: string): Promise<string> {
  const { ledger, start } = context.history;
  const earlier = roundsInPlay(ledger).findLast((round) => round.checkpoint && round.checkpoint !== checkpoint);
  const from = earlier?.checkpoint ?? start.repository?.base;
  if (!from) return "";
  const files = await context.testBed.changes(from, checkpoint);
  const before = await context.testBed.copies.codeOf(from);
  const patches: string[] = [];
  for (const file of files.filter(isOwnCode).slice(0, MOST_DIFFED_FILES)) {
    const [old = "", now = ""] = await Promise.all([readInside(before, file), readInside(code, file)]);
    const patch =
      !`${old}${now}`.includes("\0") && createPatch(file, old, now, "", "", { context: 1, maxEditLength: 300 });
    if (patch) patches.push(patch.slice(patch.indexOf("+++")));
  }
  return section(
    earlier ? `What changed since round ${earlier.number}` : "The change",
    paragraphs(someOf(files, MOST_DIFFED_FILES), clip(patches.join(""), DIFF_CHARACTERS)),
  );
}
