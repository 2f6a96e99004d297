import { expect, test } from "vitest";
import { applyToLedger, emptyLedger } from "../state/ledger.ts";
import { MOST_SEND_BACKS } from "./doubts.ts";
import { openQuestions } from "./open-questions.ts";
import { proofsToRead } from "./proof-reading.ts";
import { verdictOf } from "./verdict.ts";

const story = (id) => ({ id, text: id, source: "brief", kind: "checked", story: true, keepsData: false });
const clicking = (target, equals = "1") => [
  { do: "click", target, proves: true },
  { expect: "text", target: "p", equals },
];
const EXPORT = 'role=button[name="Export CSV"]';
const proof = (id, criterion, steps, status = "passed") => [
  { type: "check-saved", stored: { id, criterion, check: { title: id, steps } } },
  ...["r1", "r2"].map((checkpoint) => ({ type: "check-replayed", check: id, checkpoint, result: { status } })),
];
const finding = (more) => ({
  type: "finding-filed",
  finding: { id: "B1", title: "Odd", round: 1, checkpoint: "r1", ...more },
});
const review = (criterion, isWhole, more) => ({
  type: "proof-reviewed",
  criterion,
  isWhole,
  reason: "No rows.",
  checks: [],
  doubts: [],
  ...more,
});
const error = (target) => ({ kind: "dead-control", severity: "error", target, detail: "" });
const swept = (checkpoint, ...findings) => ({ type: "swept", checkpoint, findings });
const decided = (target, more) => ({ type: "error-decided", round: 1, kind: "dead-control", target, ...more });

function after(events, { round = 1, tiesLooseEnds = true } = {}) {
  const ledger = { ...emptyLedger(), tiesLooseEnds };
  const start = [
    { type: "spec-written", spec: { features: [{ criteria: [story("A"), story("B")] }] } },
    ...[1, 2].map((number) => ({ type: "built", round: number, checkpoint: `r${number}` })),
    proof("C1", "A", clicking(EXPORT)),
    proof("C2", "B", clicking("text=Invite")),
  ];
  for (const event of [...start, ...events].flat()) applyToLedger(ledger, event);
  const verdict = verdictOf(ledger, ledger.rounds[round - 1], {});
  return {
    ...verdict,
    standings: verdict.criteria.map(({ standing }) => standing).join(),
    asked: openQuestions(ledger, ledger.rounds[round - 1], verdict).map(({ subject }) => subject),
    toRead: proofsToRead(ledger, verdict).map(({ criterion }) => criterion.id),
  };
}

test("each proof is shown once, and passes with no word said", () => {
  expect(after([])).toMatchObject({ passed: true, toRead: ["A", "B"] });
  const read = { type: "checks-read", checks: ["C1", "C2"] };
  expect(after([read]).toRead).toEqual([]);
  expect(after([read, proof("C2", "B", clicking("text=Ask"))]).toRead).toEqual(["B"]);
});

test("identical steps prove neither story until each has been examined", () => {
  const twin = proof("C2", "B", clicking(EXPORT));
  expect(after([twin])).toMatchObject({ standings: "unverified,unverified", asked: [], needsRepair: false });
  expect(after([twin]).criteria[1].why).toBe("in doubt: C2 has the same steps as C1, the check of A");
  expect(after([twin, review("A", true, { doubts: ["C1/C2"] })]).standings).toBe("passed,unverified");
});

test.each([
  ["its check", [proof("C3", undefined, clicking('.bar >> text="export csv"'), "failed"), finding({ check: "C3" })]],
  ["its title", [finding({ title: "Export CSV does nothing" })]],
  ["the sweep", [finding(), decided('/: button "Export CSV"', { finding: "B1" })]],
])("an open finding that names a story's control by %s puts it in doubt", (_, events) => {
  expect(after(events)).toMatchObject({ standings: "unverified,passed", passed: false });
  const cleared = [...events, review("A", true, { doubts: ["C1/B1"] })];
  expect(after(cleared).passed).toBe(true);
  expect(after([...cleared, finding({ id: "B2", title: '"Export CSV" drops rows' })]).passed).toBe(false);
  expect(after(events, { tiesLooseEnds: false }).passed).toBe(true);
});

test("a finding that merely uses a control's word is no doubt", () => {
  expect(after([finding({ title: "An invite with a long name overflows" })]).passed).toBe(true);
});

test("an error of the sweep holds up the round, and its dismissal lasts whatever ids the app gives", () => {
  const sweeps = [swept("r1", error('/notes/12: link "Logo"')), swept("r2", error('/notes/a81f03c9: link "Logo"'))];
  expect(after(sweeps)).toMatchObject({ standings: "passed,passed", passed: false, needsRepair: false });
  expect(after(sweeps, { tiesLooseEnds: false }).passed).toBe(true);
  expect(after([...sweeps, decided('/notes/12: link "Logo"', { reason: "It is home." })], { round: 2 }).passed).toBe(
    true,
  );
  expect(after([swept("r1", error('/: button "Export CSV"'))]).standings).toBe("unverified,passed");
});

test("an error that outlives the fix of its finding must be decided again", () => {
  const target = '/: link "Help"';
  const events = [
    swept("r1", error(target)),
    swept("r2", error(target)),
    finding(),
    decided(target, { finding: "B1" }),
  ];
  expect(after(events, { round: 2 }).passed).toBe(true);
  const fixed = { type: "finding-revisited", round: 2, checkpoint: "r2", finding: "B1", fixed: true };
  expect(after([...events, fixed], { round: 2 }).undecidedErrors).toHaveLength(1);
});

test("a proof that is sent back takes other steps, and is asked for only so often", () => {
  const back = review("A", false, { checks: ["C1"] });
  expect(after([back])).toMatchObject({ standings: "unverified,passed", asked: ["A"], toRead: ["B"] });
  expect(after([back, proof("C3", "A", clicking(EXPORT))]).passed).toBe(false);
  expect(after([back, proof("C3", "A", clicking(EXPORT, "2"))]).passed).toBe(true);
  expect(after(Array(MOST_SEND_BACKS).fill(back))).toMatchObject({ passed: false, asked: [] });
});
