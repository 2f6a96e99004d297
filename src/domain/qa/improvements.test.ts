import fc from "fast-check";
import { expect, test } from "vitest";
import { NO_USAGE } from "../settings/prices.ts";
import { Settings } from "../settings/settings.ts";
import { extendSpec, numberSpec, reviseSpec } from "../spec/spec.ts";
import { applyEvent, beginHistory } from "../state/history.ts";
import { verdictInWorkspace } from "../state/status.ts";
import { hasImproved, hasIssuesToRepair, roomForStories } from "./improvements.ts";

const HOUR = 3_600_000;
const story = { text: "It looks right.", source: "brief", kind: "judged", keepsData: false };
const SPEC = numberSpec({ name: "App", assumptions: [], features: [{ title: "One", stories: Array(40).fill(story) }] });
const good = { reason: "Seen.", score: 8 };
const scores = { depth: good, functionality: good, design: good, code: good };
const CHECK = { title: "It works", steps: [] };

const passingRound = (round, missed = ["Layers"]) => {
  const checkpoint = `code-${round}`;
  return [
    { type: "round-started", round },
    { type: "built", round, checkpoint },
    ...SPEC.features[0].criteria.map(({ id }) => ({ type: "judged", checkpoint, criterion: id, passed: true })),
    { type: "scored", checkpoint, scores, missed },
    { type: "round-reviewed", round },
  ];
};
const issue = (id, round, more) => ({
  type: "finding-filed",
  finding: { id, title: id, round, checkpoint: `code-${round}`, ...more },
});
const improving = (round, aim) => [
  { type: "accepted", round: round - 1 },
  { type: "improvement-started", round, aim },
];
const replayed = (round, check, status) => ({
  type: "check-replayed",
  checkpoint: `code-${round}`,
  check,
  result: { status },
});
const putBack = (round) => ({ type: "restored", round, replaced: "later" });

/** A run whose 40 stories passed in one round, after an hour. */
function passedRun({ usd = 10, settings, start, spec, missed, events = [] } = {}) {
  const history = beginHistory({ at: 0, settings: Settings.parse({ budget: 100, ...settings }), ...start });
  const first = [
    { type: "spec-written", spec: { ...SPEC, ...spec } },
    { type: "spent", role: "generator", usd, usage: NO_USAGE },
    ...passingRound(1, missed),
  ];
  for (const event of [...first, ...events]) applyEvent(history, { at: HOUR, ...event });
  return history;
}
const extended = (round) => [...improving(round, "extension"), ...passingRound(round)];

test.each([
  ["a cheap run", 25, {}],
  ["a dear run", 14, { usd: 50 }],
  ["half an hour before the deadline", 10, { events: [{ type: "deadline-set", until: 1.5 * HOUR }] }],
  ["a run that was extended once", 25, { events: extended(2) }],
  ["a run with most of its cap spent", 0, { usd: 61 }],
  ["five minutes before the deadline", 0, { events: [{ type: "deadline-set", until: HOUR + 300_000 }] }],
  ["an app in which nothing was missed", 0, { missed: [] }],
  ["a small brief", 0, { spec: { keepSmall: true } }],
  ["a change to a repository", 0, { start: { repository: { base: "base" } } }],
  ["a run with the part switched off", 0, { settings: { parts: { deepen: false } } }],
  ["a run that was extended twice", 0, { events: [...extended(2), ...extended(3)] }],
  ["a run whose extension was set aside", 0, { events: [...extended(2), putBack(1)] }],
  ["a run that has gone on to known issues", 0, { events: [...improving(2, "known-issues"), ...passingRound(2)] }],
])("%s has room for %i more stories", (_, room, run) => {
  expect(roomForStories(passedRun(run), 5)).toBe(room);
});

test("an extension needs a round for its repair", () => {
  expect([1, 2].map((roundsLeft) => roomForStories(passedRun(), roundsLeft))).toEqual([0, 25]);
});

test("a known issue gets one round, and ever new ones get two in all", () => {
  const repaired = (round) => [...improving(round, "known-issues"), ...passingRound(round)];
  const after = (...events) => hasIssuesToRepair(passedRun({ events: events.flat() }));
  expect(after()).toBe(false);
  expect(after(issue("B1", 1))).toBe(true);
  expect(after(issue("B1", 1, { criterion: "F1.1" }), { type: "waived", criterion: "F1.1", reason: "No." })).toBe(
    false,
  );
  expect(after(issue("B1", 1), repaired(2))).toBe(false);
  expect(after(issue("B1", 1), repaired(2), issue("B2", 2))).toBe(true);
  expect(after(issue("B1", 1), repaired(2), issue("B2", 2), repaired(3), issue("B3", 3))).toBe(false);
});

test.each([
  ["passed", true],
  ["failed", false],
])("a repair after which an earlier fix's check has %s is an improvement: %s", (status, isBetter) => {
  const saved = { type: "check-saved", round: 1, stored: { id: "C1", check: CHECK } };
  const repair = [...improving(2, "known-issues"), ...passingRound(2), replayed(2, "C1", status)];
  const history = passedRun({ events: [saved, replayed(1, "C1", "passed"), ...repair] });
  expect([verdictInWorkspace(history).passed, hasImproved(history)]).toEqual([true, isBetter]);
});

test("whatever later rounds record, each round that is put back has the verdict that it had", () => {
  const stored = { id: "C1", criterion: "F1.1", check: CHECK };
  const later = fc.constantFrom(
    { type: "spec-written", spec: extendSpec(SPEC, [{ title: "Two", stories: [{ text: "More." }] }]) },
    { type: "spec-written", spec: reviseSpec(SPEC, "N1", [], ["F1.1"]) },
    { type: "check-saved", round: 2, stored },
    { type: "check-saved", round: 2, stored: { id: "C2", criterion: "F1.2", check: CHECK } },
    { type: "setup-saved", name: "start", steps: [] },
    { type: "ruled", round: 2, ruling: { about: "B1", decision: "withdrawn" } },
    { type: "doubted", checkpoint: "code-1" },
    replayed(2, "C1", "failed"),
    issue("B2", 2, { harm: "loses-data" }),
    issue("B3", 2, { criterion: "F1.3" }),
  );
  fc.assert(
    fc.property(fc.array(later), (events) => {
      const first = [{ type: "check-saved", round: 1, stored }, replayed(1, "C1", "passed"), issue("B1", 1)];
      const history = passedRun({ events: first });
      const verdictAfter = (...more) => {
        for (const event of more) applyEvent(history, { at: HOUR, ...event });
        return structuredClone(verdictInWorkspace(history));
      };
      const passed = verdictAfter();
      const tried = verdictAfter(...extended(2), ...events);
      const { size } = history.ledger.findings;
      expect(passed.passed).toBe(true);
      expect(verdictAfter(putBack(1))).toEqual(passed);
      expect(history.ledger.findings.size).toBe(size);
      expect(verdictAfter(putBack(2))).toEqual(tried);
      expect(verdictAfter(putBack(1))).toEqual(passed);
    }),
    { seed: 1 },
  );
});
