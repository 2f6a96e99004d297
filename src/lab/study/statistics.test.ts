import fc from "fast-check";
import { expect, test } from "vitest";
import { analyse } from "./results.ts";
import { estimateDifference, estimateMean } from "./statistics.ts";

const CRITERIA = 20;
const STUDIES = 1000;
/** Two standard errors of a rate near 5%. */
const SAMPLING_ERROR = 2 * Math.sqrt((0.05 * 0.95) / STUDIES);

function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

function cellWith(variant, brief, passed) {
  const standings = Array.from({ length: CRITERIA }, (_, index) => (index < passed ? "passed" : "failed"));
  return { variant, brief, quality: passed / CRITERIA, grade: { standings } };
}

const planWith = (briefs, parts) => ({
  briefs: Array.from({ length: briefs }, (_, index) => ({ name: `brief ${index}` })),
  variants: [
    { name: "baseline" },
    ...Array.from({ length: parts }, (_, index) => ({ name: `no-${index}`, without: "planner" })),
  ],
});

/**
 * Briefs differ by 15 points and builds by up to 15 either way, each criterion is then a draw, and `dead` is the chance
 * that an app does not start. Only the first part is worth anything. Returns the calls of each study.
 */
function simulate({ briefs, repeats, parts, worth = 0, dead = 0 }) {
  const random = seeded(20270101);
  const plan = planWith(briefs, parts);
  const run = (brief, variant) => {
    const chance = 0.8 - 0.15 * (brief % 3) + 0.3 * (random() - 0.5) - (variant === 1 ? worth : 0);
    return random() < dead ? 0 : Array.from({ length: CRITERIA }, random).filter((draw) => draw < chance).length;
  };
  return Array.from({ length: STUDIES }, () => {
    const cells = plan.briefs.flatMap((brief, b) =>
      plan.variants.flatMap((variant, v) =>
        Array.from({ length: repeats }, () => cellWith(variant.name, brief.name, run(b, v))),
      ),
    );
    return analyse(plan, cells).comparisons.map(({ call }) => call);
  });
}

const share = (studies, holds) => studies.filter(holds).length / STUDIES;

test.each([
  { briefs: 3, repeats: 2, parts: 4 },
  { briefs: 3, repeats: 3, parts: 4 },
  { briefs: 3, repeats: 4, parts: 4 },
  { briefs: 1, repeats: 3, parts: 1 },
  { briefs: 6, repeats: 1, parts: 4 },
  { briefs: 1, repeats: 3, parts: 1, dead: 0.5 },
  { briefs: 1, repeats: 4, parts: 4, dead: 0.5 },
  { briefs: 3, repeats: 2, parts: 4, dead: 0.2 },
])("noise gets a call in no more than about 5 of 100 studies: %o", (design) => {
  const rate = share(simulate(design), (calls) => calls.some((call) => call !== "too few runs to tell"));
  expect(rate).toBeLessThanOrEqual(0.05 + SAMPLING_ERROR);
});

test.each([
  { briefs: 3, repeats: 4, parts: 4, worth: 0.25, power: 0.9 },
  { briefs: 3, repeats: 4, parts: 4, worth: 0.1, power: 0.15 },
  { briefs: 3, repeats: 2, parts: 4, worth: 0.25, power: 0.15 },
  { briefs: 3, repeats: 3, parts: 4, worth: 0.25, power: 0.65 },
  { briefs: 1, repeats: 3, parts: 1, worth: 0.5, power: 0.8 },
])("a real difference is called, and never the wrong way: %o", ({ power, ...design }) => {
  const studies = simulate(design);
  expect(share(studies, ([call]) => call === "helps")).toBeGreaterThanOrEqual(power);
  expect(share(studies, ([call]) => call === "hurts")).toBe(0);
});

test("on one brief the interval is Welch's", () => {
  // R: t.test(extra ~ group, data = sleep)
  const first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2];
  const second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
  const unpaired = estimateDifference([[{ values: first }, { values: second }]], 1);
  expect(unpaired.interval).toEqual([expect.closeTo(-3.36548, 4), expect.closeTo(0.20548, 4)]);
  // The same with paired = TRUE: ten briefs and no repeats.
  const paired = estimateDifference(
    first.map((value, index) => [{ values: [value] }, { values: [second[index]] }]),
    1,
  );
  expect(paired.interval).toEqual([expect.closeTo(-2.45989, 4), expect.closeTo(-0.70011, 4)]);
});

const callOn = (baseline, without, parts = 1) =>
  analyse(planWith(1, parts), [
    ...baseline.map((passed) => cellWith("baseline", "brief 0", passed)),
    ...without.map((passed) => cellWith("no-0", "brief 0", passed)),
  ]).comparisons[0].call;

test("runs that all agree are not taken for certainty", () => {
  expect(callOn([20, 20, 20], [19, 19, 19])).toBe("too few runs to tell");
  expect(callOn([20, 20], [0, 0])).toBe("too few runs to tell");
  expect(callOn([20, 20, 20], [0, 0, 0], 4)).toBe("too few runs to tell");
  expect(callOn([20, 20, 20], [0, 0, 0])).toBe("helps");
  expect(callOn([0, 0, 0], [20, 20, 20])).toBe("hurts");
});

test("a variant that has run more often on the easy brief gains nothing by it", () => {
  const runs = (variant, brief, passed, count) => Array.from({ length: count }, () => cellWith(variant, brief, passed));
  const cells = [
    ...runs("baseline", "brief 0", 18, 6),
    ...runs("baseline", "brief 1", 4, 2),
    ...runs("baseline", "brief 2", 20, 6),
    ...runs("no-0", "brief 0", 18, 2),
    ...runs("no-0", "brief 1", 4, 6),
    { variant: "no-0", brief: "brief 2", problem: "The model service was down." },
  ];
  const { variants, comparisons } = analyse(planWith(3, 1), cells);
  expect(variants.map(({ quality }) => quality.mean)).toEqual([expect.closeTo(0.55), expect.closeTo(0.55)]);
  expect(comparisons[0].quality.mean).toBeCloseTo(0);
});

test("any interval is finite and holds its mean", () => {
  const values = fc.array(
    fc.nat(CRITERIA).map((passed) => passed / CRITERIA),
    { maxLength: 5 },
  );
  const sample = fc.record({ values, step: fc.constantFrom(undefined, 1 / CRITERIA) });
  const property = fc.property(
    fc.array(fc.tuple(sample, sample), { maxLength: 4 }),
    fc.integer({ min: 1, max: 6 }),
    (briefs, parts) => {
      for (const estimate of [estimateDifference(briefs, parts), estimateMean(briefs.map(([first]) => first))]) {
        if (!estimate?.interval) continue;
        expect(estimate.interval.every(Number.isFinite)).toBe(true);
        expect(estimate.interval[0] <= estimate.mean && estimate.mean <= estimate.interval[1]).toBe(true);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
