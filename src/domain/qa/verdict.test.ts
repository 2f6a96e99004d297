import fc from "fast-check";
import { expect, test } from "vitest";
import { applyToLedger, emptyLedger } from "../state/ledger.ts";
import { batchesOf, openQuestions } from "./open-questions.ts";
import { bestRound, whyStop } from "./stopping.ts";
import { verdictOf } from "./verdict.ts";

const thresholds = { depth: 7, functionality: 7, design: 7, code: 7 };
const criterion = (id, kind = "checked") => ({ id, text: id, source: "brief", kind, story: true, keepsData: false });
const spec = { features: [{ criteria: [criterion("A"), criterion("B"), criterion("J", "judged")] }] };
const check = {
  title: "t",
  steps: [
    { do: "click", target: "b", proves: true },
    { expect: "present", target: "p" },
  ],
};
const RESULTS = {
  passed: { status: "passed" },
  wrong: { status: "failed", problem: { cause: "expectation", step: 2, message: "" } },
  lost: { status: "failed", problem: { cause: "target", step: 1, message: "" } },
  flaky: { status: "flaky" },
  vacuous: { status: "vacuous" },
};

const saved = (id) => ({ type: "check-saved", stored: { id: `C${id}`, criterion: id, check } });
const replayed = (id, round, result) => ({
  type: "check-replayed",
  check: `C${id}`,
  checkpoint: `r${round}`,
  result: RESULTS[result],
});
const judged = (round, passed) => ({ type: "judged", checkpoint: `r${round}`, criterion: "J", passed, reason: "" });
const scored = (round, design) => ({
  type: "scored",
  checkpoint: `r${round}`,
  scores: { depth: { score: 10 }, functionality: { score: 10 }, code: { score: 10 }, design: { score: design } },
});
const found = (round, more) => ({
  type: "finding-filed",
  finding: { id: "B1", title: "", round, checkpoint: `r${round}`, ...more },
});
const allWell = (round) => [
  replayed("A", round, "passed"),
  replayed("B", round, "passed"),
  judged(round, true),
  scored(round, 7),
];

function ledgerOf(...events) {
  const ledger = emptyLedger();
  const built = [1, 2, 3].map((round) => ({ type: "built", round, checkpoint: `r${round}` }));
  for (const event of [{ type: "spec-written", spec }, ...built, saved("A"), saved("B"), ...events.flat()])
    applyToLedger(ledger, event);
  return ledger;
}
const verdictIn = (round, ledger) => verdictOf(ledger, ledger.rounds[round - 1], { thresholds });

const [round, id] = [fc.integer({ min: 1, max: 3 }), fc.constantFrom("A", "B")];
const anyEvents = fc.array(
  fc.oneof(
    { weight: 4, arbitrary: round.map(allWell) },
    fc.tuple(id, round, fc.constantFrom(...Object.keys(RESULTS))).map((args) => replayed(...args)),
    id.map(saved),
    fc.tuple(round, fc.boolean()).map((args) => judged(...args)),
    fc.tuple(round, fc.integer({ min: 1, max: 10 })).map((args) => scored(...args)),
    fc.tuple(round, id).map(([at, name]) => found(at, { criterion: name, check: `C${name}` })),
    id.map((name) => ({ type: "waived", criterion: name, reason: "" })),
  ),
  { maxLength: 12 },
);
const holds = (rule) => fc.assert(fc.property(anyEvents, rule), { seed: 7, numRuns: 500 });

test("a checked criterion passes only if its check's last word is a pass on that very checkpoint", () => {
  let passes = 0;
  holds((nested) => {
    const events = nested.flat();
    const verdict = verdictIn(2, ledgerOf(events));
    for (const { criterion, standing } of verdict.criteria.slice(0, 2)) {
      const last = events.findLast(
        (each) =>
          each.stored?.criterion === criterion.id || (each.check === `C${criterion.id}` && each.checkpoint === "r2"),
      );
      if (standing === "passed") expect(last.result).toBe(RESULTS.passed);
      expect(standing === "waived").toBe(
        events.some((each) => each.type === "waived" && each.criterion === criterion.id),
      );
    }
    expect(Object.values(verdict.counts).reduce((sum, count) => sum + count)).toBe(3);
    if (verdict.passed) passes += 1;
    if (verdict.passed)
      expect([
        verdict.counts.failed,
        verdict.counts.unverified,
        verdict.blockers,
        verdict.scores.design.score >= 7,
      ]).toEqual([0, 0, [], true]);
  });
  expect(passes).toBeGreaterThan(50);
});

test("whatever is unverified is put to the evaluator, or is waiting for a replay", () => {
  holds((events) => {
    const ledger = ledgerOf(events);
    const verdict = verdictIn(2, ledger);
    const subjects = openQuestions(ledger, ledger.rounds[1], verdict).map(({ subject }) => subject);
    for (const { criterion, standing } of verdict.criteria) {
      if (standing === "unverified") expect(subjects).toContain(criterion.id);
      if (standing === "passed" || standing === "waived") expect(subjects).not.toContain(criterion.id);
    }
  });
});

test.each([
  ["lost", "unverified", false],
  ["flaky", "unverified", false],
  ["vacuous", "unverified", false],
  ["wrong", "failed", true],
])("a check that is %s leaves its criterion %s", (result, standing, needsRepair) => {
  const verdict = verdictIn(1, ledgerOf(allWell(1), replayed("A", 1, result)));
  expect([verdict.criteria[0].standing, verdict.needsRepair, verdict.passed]).toEqual([standing, needsRepair, false]);
});

test("a finding stays open until its check passes on other code, whatever the evaluator says", () => {
  const bug = found(1, { criterion: "A", check: "CA" });
  const arguedAway = { type: "finding-revisited", round: 2, checkpoint: "r2", finding: "B1", fixed: true };
  expect(verdictIn(1, ledgerOf(bug, allWell(1))).blockers).toHaveLength(1);
  expect(verdictIn(2, ledgerOf(bug, allWell(2), replayed("A", 2, "lost"), arguedAway)).blockers).toHaveLength(1);
  expect(verdictIn(2, ledgerOf(bug, allWell(2)))).toMatchObject({ passed: true, fixed: [{ id: "B1" }] });
  expect(verdictIn(3, ledgerOf(bug, allWell(2), allWell(3), replayed("A", 3, "lost")))).toMatchObject({
    needsRepair: false,
    counts: { unverified: 1 },
  });
});

test("one finding can fail several criteria, and its fix proves none of the others", () => {
  const bug = found(1, { criterion: "A", alsoBreaks: ["B"], check: "CA" });
  expect(verdictIn(1, ledgerOf(bug)).counts.failed).toBe(2);
  expect(verdictIn(2, ledgerOf(bug, replayed("A", 2, "passed"))).criteria.map(({ standing }) => standing)).toEqual([
    "passed",
    "unverified",
    "unverified",
  ]);
});

test("a failure on code that is handed over again unchanged is replayed, and a pass then is only flaky", () => {
  const again = [allWell(1), replayed("A", 1, "wrong"), { type: "doubted", checkpoint: "r1" }];
  expect(verdictIn(1, ledgerOf(...again)).criteria[0].why).toContain("has not been replayed");
  expect(verdictIn(1, ledgerOf(...again, replayed("A", 1, "passed"))).criteria[0].why).toContain("is flaky");
});

test("harm and crashes block, a blemish does not, and no score makes up for another", () => {
  const crash = { type: "swept", checkpoint: "r1", findings: [{ kind: "crash", severity: "error" }] };
  const lead = { type: "swept", checkpoint: "r1", findings: [{ kind: "dead-control", severity: "error" }] };
  const passes = (event) => verdictIn(1, ledgerOf(allWell(1), event)).passed;
  expect([found(1, { harm: "loses-data" }), crash, scored(1, 6), found(1), lead].map(passes)).toEqual([
    false,
    false,
    false,
    true,
    true,
  ]);
});

test("the best round passes most of the final checks, and the later wins a tie", () => {
  const passing = (...pairs) => bestRound(ledgerOf(pairs.map(([name, at]) => replayed(name, at, "passed")))).number;
  expect([passing(["A", 1], ["B", 1], ["A", 3]), passing(["A", 1], ["B", 2]), passing()]).toEqual([1, 2, 3]);
});

test("rounds stop at the limit or after three that beat nothing, unless the user has asked for more since", () => {
  const reviews = (...passed) =>
    passed.map((criteriaPassed, index) => ({ round: index + 1, criteriaPassed, findingsFixed: 0 }));
  expect(whyStop(reviews(1, 2, 3, 4, 5), 5)).toContain("limit of 5");
  expect(whyStop(reviews(5, 3, 4, 5), 9)).toContain("no progress");
  expect([whyStop(reviews(5, 3, 4, 6), 9), whyStop(reviews(5, 3, 4, 5), 9, 4)]).toEqual([undefined, undefined]);
});

test("batches hold every subject once, and at most 15 unless one holds them all", () => {
  fc.assert(
    fc.property(fc.nat(400), (count) => {
      const subjects = Array.from({ length: count }, (_, index) => String(index));
      const batches = batchesOf(subjects.map((subject) => ({ subject })));
      expect(batches.flat()).toEqual(subjects);
      expect(batches.every(({ length }) => length > 0 && length <= (batches.length > 1 ? 15 : 30))).toBe(true);
    }),
    { seed: 7 },
  );
});
