import fc from "fast-check";
import { expect, test } from "vitest";
import { NO_USAGE } from "../settings/prices.ts";
import { Settings } from "../settings/settings.ts";
import { waitOf } from "./activity.ts";
import { applyEvent, beginHistory } from "./history.ts";
import { doingNow, isWaiting } from "./status.ts";

/** The events come a second apart. */
function historyOf(...events) {
  const history = beginHistory({ type: "run-started", at: 0, settings: Settings.parse({}) });
  for (const [index, event] of events.entries()) applyEvent(history, { at: 1000 * (index + 1), ...event });
  return history;
}

const work = (root, usd) => [
  { type: "step-started", key: root, root },
  { type: "step-started", key: `inside-${root}`, root },
  { type: "spent", role: "generator", usd, usage: NO_USAGE, step: `inside-${root}` },
  { type: "step-finished", key: `inside-${root}` },
  { type: "spent", role: "generator", usd, usage: NO_USAGE, step: root },
  { type: "step-finished", key: root },
];

test("however steps interleave, each is charged its own spend, and their times add up to the run's", () => {
  const turns = ["a", "b", "c"].flatMap((root) => Array(6).fill(root));
  fc.assert(
    fc.property(fc.shuffledSubarray(turns, { minLength: turns.length }), (order) => {
      const left = { a: work("a", 1), b: work("b", 10), c: work("c", 100) };
      const { stepCosts, activeMs } = historyOf(...order.map((root) => left[root].shift()));
      expect(["a", "b", "c"].map((root) => stepCosts.byStep.get(root).usd)).toEqual([2, 20, 200]);
      expect([...stepCosts.byStep.values()].reduce((sum, cost) => sum + cost.activeMs, 0)).toBe(activeMs);
    }),
    { seed: 13 },
  );
});

const waits = (step, until) => ({ type: "waiting", step, until, reason: `${step} is limited` });
const works = (step) => ({ type: "activity", role: "evaluator", step, text: `testing ${step}` });

test("a run is shown as waiting only while all its conversations wait", () => {
  const events = [works("a"), works("b"), waits("a", 9e6)];
  expect([isWaiting(historyOf(...events)), doingNow(historyOf(...events))]).toEqual([false, "evaluator: testing b"]);
  expect(doingNow(historyOf(...events, waits("b", 8e6)))).toMatch(/^waiting .* b is limited/);
  expect(doingNow(historyOf(...events, works("b"), { type: "step-finished", key: "b" }))).toMatch(/a is limited/);
});

test("one conversation's short retry does not replace another's long wait, even across a resume", () => {
  const { activities } = historyOf(waits("a", 9e6), waits("b", 2500), works("b"), { type: "run-resumed" });
  expect(waitOf(activities, "a").until).toBe(9e6);
});
