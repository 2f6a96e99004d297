import fc from "fast-check";
import { expect, test } from "vitest";
import { chanceOfAtLeast } from "./comparison.ts";
import { consistencyOf, detectionOf, leniencyOf, passAllDetection } from "./measures.ts";
import { rateOf } from "./rates.ts";
import { holdOut } from "./tuning.ts";

let criteria = 0;
const call = (passes, standing, app = "shop") => ({
  app,
  family: app,
  id: `F1.${++criteria}`,
  answer: { passes },
  standing,
});
const times = (count, ...args) => Array.from({ length: count }, () => call(...args));
const calls = [
  ...times(8, false, "failed"),
  call(false, "passed"),
  call(false, "unverified"),
  ...times(4, true, "failed"),
  call(true, "unverified"),
  ...times(25, true, "passed"),
];

test("an unverified bug is a miss, and an unverified sound criterion is no false alarm", () => {
  const { recall, precision, f1, ...counts } = detectionOf(calls);
  expect(counts).toMatchObject({ caught: 8, missed: 2, falseAlarms: 4, unverified: 2 });
  expect([recall.value, precision.value]).toEqual([8 / 10, 8 / 12]);
  expect(f1.value).toBeCloseTo(16 / 22);
  // Wilson's interval for 8 of 10.
  expect([recall.low.toFixed(3), recall.high.toFixed(3)]).toEqual(["0.490", "0.943"]);
});

test("passing everything is right on most criteria, catches nothing and has no precision", () => {
  expect(passAllDetection(calls)).toMatchObject({
    accuracy: { value: 0.75 },
    recall: { value: 0 },
    f1: { value: 0 },
    precision: undefined,
  });
});

test("repeats do not narrow an interval, and apps that differ widen it", () => {
  const width = ({ recall }) => recall.high - recall.low;
  expect(width(detectionOf([...calls, ...calls, ...calls]))).toBeCloseTo(width(detectionOf(calls)));
  const apps = ["a", "b", "c", "d"];
  const even = apps.flatMap((app) => [...times(5, false, "failed", app), ...times(5, false, "passed", app)]);
  const uneven = apps.flatMap((app) => times(10, false, app < "c" ? "failed" : "passed", app));
  expect(width(detectionOf(uneven))).toBeGreaterThan(2 * width(detectionOf(even)));
});

test("an interval holds its value and lies within 0 and 1", () => {
  const cluster = fc.tuple(fc.nat(20), fc.nat(20)).map(([count, rest]) => ({ count, of: count + rest }));
  fc.assert(
    fc.property(
      fc.array(
        cluster.filter(({ of }) => of > 0),
        { minLength: 1 },
      ),
      (clusters) => {
        const { low, value, high } = rateOf(
          clusters,
          clusters.reduce((all, { of }) => all + of, 0),
        );
        return 0 <= low && low <= value && value <= high && high <= 1 && low < high;
      },
    ),
    { seed: 8 },
  );
});

test("one app alone has an interval, whatever its counts", () => {
  // In floating point, 7 / 25 * 25 is not 7.
  const { low, high } = rateOf([{ count: 7, of: 25 }], 25);
  expect([low.toFixed(3), high.toFixed(3)]).toEqual(["0.143", "0.476"]);
});

test("kindness and steadiness come from scores against what is known, and from repeats", () => {
  const scoring = (app, given, more) => ({
    app,
    family: app,
    dimension: "functionality",
    threshold: 7,
    given,
    ...more,
  });
  const scorings = [
    scoring("a", 8, { hasBugs: true, known: 4 }),
    scoring("a", 6, { hasBugs: true, known: 4 }),
    scoring("b", 9, { hasBugs: false }),
  ];
  const { letThrough, dimensions } = leniencyOf(scorings);
  expect(letThrough).toMatchObject({ count: 1, of: 2 });
  expect(dimensions[1]).toEqual({ dimension: "functionality", withBugs: 7, withoutBugs: 9, bias: 3, known: 2 });

  const [steady, unsteady, once] = times(3, false, "failed");
  expect(consistencyOf([steady, steady, unsteady, { ...unsteady, standing: "passed" }, once], scorings)).toMatchObject({
    flipped: { count: 1, of: 2 },
    scoreSpread: 2,
  });
});

test("the sign test gives the binomial tail", () => {
  expect(chanceOfAtLeast(9, 10)).toBeCloseTo(11 / 1024, 8);
  expect(chanceOfAtLeast(0, 0)).toBe(1);
  expect(chanceOfAtLeast(1001, 2001)).toBeCloseTo(0.5);
});

test("twins are held out together, and one app alone cannot be tuned on", () => {
  const twins = ["a", "b", "c", "d"].flatMap((family) => [{ family }, { family }]);
  const heldOut = holdOut(twins);
  expect([heldOut.length, new Set(heldOut.map(({ family }) => family)).size]).toEqual([4, 2]);
  expect(holdOut(twins, [twins[0]])).toEqual(twins.slice(0, 2));
  expect(() => holdOut(twins.slice(0, 2))).toThrow(/another to be measured on/);
});
