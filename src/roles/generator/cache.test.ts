import { expect, test } from "vitest";
import { Settings } from "../../domain/settings/settings.ts";
import { needsHourCache } from "./cache.ts";

const MINUTE = 60_000;
const priced = (price) => ({ model: "own", prices: { own: { input: 4, output: 20, ...price } } });

test.each([
  ["a first round", true, {}],
  ["a round after a QA of twenty minutes", true, { round: { number: 2 }, lastQaMs: 20 * MINUTE }],
  ["a sprint's round, which more sprints follow", true, { round: { number: 5, stage: { kind: "sprint" } } }],
  ["the last round", false, { round: { number: 5 }, settings: { rounds: 5 } }],
  ["a round after a QA that outlasted the hour", false, { round: { number: 2 }, lastQaMs: 70 * MINUTE }],
  ["a run with no evaluator", false, { settings: { parts: { evaluator: false } } }],
  ["a model that is free", false, { settings: priced({ input: 0, output: 0 }) }],
  ["a model whose hour costs more than a miss", false, { settings: priced({ cacheWriteHour: 12 }) }],
])("whether the one-hour cache pays in %s: %s", (_, pays, { settings = {}, round = { number: 1 }, lastQaMs = 0 }) => {
  expect(needsHourCache({ settings: Settings.parse(settings), ledger: { rounds: [round] }, lastQaMs })).toBe(pays);
});
