// Runs that are written straight into a store, for what needs no agent.
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Settings } from "../../src/domain/settings/settings.ts";
import { numberSpec } from "../../src/domain/spec/spec.ts";
import { countingSteps, specWith } from "./counter.ts";
import { temporaryFolder } from "./world.ts";

const story = (text, kind = "checked") => ({ text, source: "brief", kind, keepsData: false });
export const SPEC = numberSpec({
  ...specWith(story("A click adds one."), story("It looks calm.", "judged")),
  assumptions: ["Counting starts at nought."],
});

export const savedCheck = (round, label = "Add") => ({
  type: "check-saved",
  round,
  stored: { id: "C1", criterion: "F1.1", check: { title: "A click adds one", steps: countingSteps(label) } },
});
export const PASSED = { status: "passed" };
export const FAILED = { status: "failed", problem: { cause: "expectation", step: 2, message: "It showed 2." } };

/** A whole round, in which C1 has this result and `more` happens during QA. */
export const round = (number, result, ...more) => [
  { type: "round-started", round: number },
  { type: "built", round: number, checkpoint: `code-${number}` },
  ...more,
  { type: "check-replayed", checkpoint: `code-${number}`, check: "C1", result },
  { type: "round-reviewed", round: number },
];

/** Events are a second apart unless they give their own time. */
export function recordRun(
  events,
  { brief = "a counter", settings = {}, store = temporaryFolder(), id = "run-1" } = {},
) {
  const runDir = join(store, "runs", id);
  mkdirSync(runDir, { recursive: true });
  let at = 0;
  function add(...added) {
    for (const event of added) {
      at = event.at ?? at + 1000;
      appendFileSync(join(runDir, "journal.jsonl"), `${JSON.stringify({ ...event, at })}\n`);
    }
  }
  const start = { format: 1, id, brief, dir: join(store, "app"), cwd: store, settings: Settings.parse(settings) };
  add({ type: "run-started", ...start }, ...events);
  return { id, store, runDir, add, env: { PATH: process.env.PATH, HOME: store, WHETSTONE_HOME: store } };
}
