import fc from "fast-check";
import { expect, test } from "vitest";
import { FaultCounts } from "./fault-counts.ts";
import { sortFault } from "./faults.ts";

const http = (status, more = {}) => ({ kind: "http", status, message: "No", ...more });
const KINDS = ["unreachable", "cut", "stall", "malformed", "empty", "overlong", "agent", "tools", "spoilt", "thrash"];
const FAULTS = [
  ...KINDS.map((kind) => ({ kind, message: "No" })),
  ...[400, 413, 429, 500, 529].map((code) => http(code)),
];

/** The remedies for tries that come round in this order, up to the first pause. */
function remedies(tries, more = {}) {
  const troubles = new FaultCounts();
  const given = [];
  while (given.at(-1) !== "pause" && given.length < 2000) {
    const [replies, fault] = tries[given.length % tries.length];
    troubles.replied(replies);
    const remedy = sortFault(fault, { ...troubles.met(fault), now: 0, everAnswered: true, ...more });
    if (remedy.do === "reset") troubles.wasReset();
    given.push(remedy.onFallback ? "fall back" : remedy.do);
  }
  return given;
}

test("any run of faults ends in a pause, however many replies get through between them", () => {
  const tries = fc.array(fc.tuple(fc.nat(30), fc.constantFrom(...FAULTS)), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(tries, fc.boolean(), (each, canFallBack) => remedies(each, { canFallBack }).at(-1) === "pause"),
    { seed: 4, numRuns: 100 },
  );
});

test("one reply a try buys an outage no more retries than none", () => {
  expect(remedies([[0, http(529)]])).toHaveLength(81);
  expect(remedies([[1, http(529)]])).toHaveLength(81);
  expect(remedies([[5, http(529)]]).length).toBeGreaterThan(500);
});

test("cuts with one reply between them reset later, and then pause", () => {
  const tries = ["retry", "retry", "retry", "retry", "retry"];
  expect(remedies([[1, { kind: "cut", message: "No" }]])).toEqual([
    ...tries,
    "reset",
    ...tries,
    "reset",
    ...tries,
    "pause",
  ]);
});

test("a cut that follows overloads is the first of its sort", () => {
  const tries = [http(529), http(529), { kind: "cut", message: "No" }].map((fault) => [0, fault]);
  expect(remedies(tries).slice(0, 3)).toEqual(["retry", "retry", "retry"]);
});

test("a long rate limit falls back where it can, and one of days pauses", () => {
  const hours = (count) => [[0, http(429, { retryAt: count * 3_600_000 })]];
  expect(remedies(hours(5))[0]).toBe("wait");
  expect(remedies(hours(5), { canFallBack: true })[0]).toBe("fall back");
  expect(remedies(hours(72))).toEqual(["pause"]);
});
