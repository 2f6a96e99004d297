import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { specWith } from "../../../test/support/counter.ts";
import { markdownNodes, readJunit } from "../../../test/support/report-readers.ts";
import { KEY, temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { NO_USAGE } from "../../domain/settings/prices.ts";
import { Settings } from "../../domain/settings/settings.ts";
import { numberSpec } from "../../domain/spec/spec.ts";
import { applyEvent, beginHistory } from "../../domain/state/history.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { phasesOf } from "../../domain/views/phases.ts";
import { readRun, stateOf } from "../../run/store/state.ts";
import { requireReportFiles } from "../files.ts";
import { writeReport } from "../write.ts";
import { junitReport } from "./junit.ts";
import { markdownReport } from "./markdown.ts";
import { runDigest } from "./run-digest.ts";

/** A run whose events come a second apart, unless they say otherwise. */
function runOf(events, settings = {}) {
  const start = { type: "run-started", at: 0, id: "run", brief: "", dir: "/home/someone/app", cwd: "/" };
  const history = beginHistory({ ...start, settings: Settings.parse(settings) });
  let at = 0;
  for (const { after = 1000, ...event } of events.flat(9)) {
    at += after;
    applyEvent(history, { at, ...event });
  }
  return stateOf("", history);
}
const spent = (usd, more) => ({ type: "spent", role: "generator", usd, usage: { ...NO_USAGE, output: 1 }, ...more });
const step = (key, ...inside) => [{ type: "step-started", key }, inside, { type: "step-finished", key }];
const ended = (outcome, reason = "Because.") => ({ type: "run-ended", outcome, reason });
const planned = (...stories) => [
  { type: "spec-written", spec: numberSpec({ ...specWith(...stories), assumptions: [] }) },
  { type: "built", round: 1, checkpoint: "c" },
  { type: "round-reviewed", round: 1 },
];
const story = (text, kind = "judged") => ({ text, kind, source: "brief" });
const judged = (criterion, passed, reason = "Seen.") => ({
  type: "judged",
  checkpoint: "c",
  criterion,
  passed,
  reason,
});
const casesOf = (run) => readJunit(junitReport(runDigest(run))).cases;
const titlesOf = (...events) => phasesOf(runOf(events).history).map(({ title, usd }) => `${title}: ${usd}`);

test("a stored run's phases add up to the time and spend that the CLI shows", () => {
  const state = readRun(join(import.meta.dirname, "../../../test/stored/journal-only"));
  const phases = phasesOf(state.history);
  expect(phases.map(({ title }) => title).join("; ")).toBe(
    "Plan; Build, round 1; QA, round 1; Build, round 2; QA, round 2; Set-up and delivery",
  );
  expect(phases.reduce((sum, { activeMs }) => sum + activeMs, 0)).toBe(state.overview.activeMs);
  expect(phases.reduce((sum, { usd }) => sum + usd, 0)).toBeCloseTo(state.summary.spendUsd, 6);
  const markdown = markdownReport(runDigest(state));
  expect(markdown).toContain("| **Total** | 21 s | $0.68 |");
  expect(markdown).toContain("3 passed, 0 failed, 0 unverified, 0 waived");
  expect(casesOf(state).map(({ result }) => result)).toEqual(["passed", "passed", "passed"]);
});

test("a phase holds its inner steps, its waits and every attempt, and not the pause between them", () => {
  const begun = { type: "step-started", key: "round-1/build" };
  const { history } = runOf([
    { type: "round-started", round: 1 },
    [begun, step("skeleton"), spent(1), { type: "waiting", until: 66_000 }, spent(2, { after: 61_000 })],
    [{ type: "run-resumed", after: 9e7 }, step("round-1/build", spent(4))],
  ]);
  expect(phasesOf(history)).toMatchObject([
    { title: "Build, round 1", usd: 7, activeMs: 67_000, waitedMs: 60_000, usage: { output: 3 } },
    { title: "Set-up and delivery", usd: 0, activeMs: 3000 },
  ]);
});

test("sprints, design runs, notes and a mode of the user's own get rows that say what they are", () => {
  const stage = { key: "sprint-2", later: [] };
  expect(
    titlesOf(
      [step("plan", spent(1)), step("sprints", spent(1))],
      [step("sprint-2/proposal-1", spent(1)), step("sprint-2/answer-1", spent(2))],
      step("sprint-2/round-1", { type: "round-started", round: 1, stage }),
      ["build", "notes", "qa"].map((work) => step(`sprint-2/round-1/${work}`, spent(1))),
      ["direction", "build", "critique"].map((work) => step(`iteration-3/${work}`, spent(1))),
      [step("compare-1-3", spent(1)), step("compare-3-1", spent(1)), step("polish", spent(5))],
    ),
  ).toEqual([
    "Plan: 2",
    "Contract, sprint 2: 3",
    "Build, round 1 (sprint 2): 1",
    "Notes, round 1 (sprint 2): 1",
    "QA, round 1 (sprint 2): 1",
    "Design, iteration 3: 2",
    "Critique, iteration 3: 1",
    "Choosing the best: 2",
    "polish: 5",
    "Set-up and delivery: 0",
  ]);
});

test("phases add up whatever the order of events", () => {
  const key = fc.constantFrom("plan", "round-1/build", "round-1/qa", "round-1/notes", "skeleton");
  const event = fc.oneof(
    fc.record({
      type: fc.constantFrom("step-started", "step-finished"),
      key,
      after: fc.integer({ min: -9, max: 9e4 }),
    }),
    fc.nat(99).map((usd) => spent(usd)),
    fc.constantFrom({ type: "run-resumed" }, ended("paused"), { type: "waived" }, { type: "waiting", until: 9e5 }),
  );
  fc.assert(
    fc.property(fc.array(event, { maxLength: 40 }), (events) => {
      const { history } = runOf(events);
      const total = (field) => phasesOf(history).reduce((sum, phase) => sum + phase[field], 0);
      expect([total("activeMs"), total("usd")]).toEqual([history.activeMs, history.spend.usd]);
      expect(total("waitedMs")).toBeLessThanOrEqual(history.activeMs);
    }),
    { seed: 7 },
  );
});

test("in JUnit, unverified is an error, waived is skipped and an opinion says that it is one", () => {
  const run = runOf([
    planned(story("Calm"), story("Bold"), story("Saves", "checked"), story("Prints", "checked")),
    [judged("F1.1", true), judged("F1.2", false, "It is timid.")],
    [{ type: "waived", criterion: "F1.4", reason: "No printer" }, ended("failed")],
  ]);
  expect(casesOf(run).map(({ name, result, message }) => [name, result, message])).toEqual([
    ["F1.1 Calm (a model's opinion)", "passed", undefined],
    ["F1.2 Bold (a model's opinion)", "failure", "failed: It is timid."],
    ["F1.3 Saves", "error", "unverified: no check proves it yet"],
    ["F1.4 Prints", "skipped", "waived: No printer"],
  ]);
});

test("both formats give a failed criterion's finding with its cause and place", () => {
  const finding = { id: "B1", title: "Adds two", observed: "It shows 2.", cause: "A typo", file: "app.js", line: 7 };
  const filed = { type: "finding-filed", finding: { ...finding, criterion: "F1.1", round: 1, checkpoint: "c" } };
  const run = runOf([planned(story("Counts", "checked")), filed, ended("failed")]);
  for (const text of [casesOf(run)[0].text, markdownReport(runDigest(run))])
    expect(text).toMatch(/Seen: It shows 2\.\s+Cause \(app.js:7\): A typo/);
});

test("JUnit is never all green, nor empty, for a run that did not pass", () => {
  const allPass = [planned(story("Calm")), judged("F1.1", true)];
  const results = (...events) => casesOf(runOf(events)).map(({ group, result }) => `${group} ${result}`);
  const scores = Object.fromEntries(["depth", "functionality", "design", "code"].map((name) => [name, { score: 8 }]));
  const low = { type: "scored", checkpoint: "c", scores: { ...scores, design: { score: 5 } } };
  expect(results(allPass, low, ended("failed"))).toEqual(["Counting passed", "Scores failure"]);
  expect(results(allPass, ended("failed"))).toEqual(["Counting passed", "Run failure"]);
  expect(results(allPass, ended("paused"))).toEqual(["Counting passed", "Run error"]);
  expect(results(allPass)).toEqual(["Counting passed", "Run error"]);
  expect(results(ended("built"))).toEqual(["Run skipped"]);
  expect(results(ended("passed"))).toEqual(["Run passed"]);
});

const PIECES = [
  ..."<img src=x onerror=a()> </details> <!-- --> ]]> &amp; &#64;a [a](http://b.example) ![a][b] [^1] www.b.example".split(
    " ",
  ),
  ..."me@b.example @someone @org/team #12 GH-3 :tada: $x$ ` `` ``` ~~~ | --- === **a** _a_ ~~a~~ # > - 1. 2) [x] \\".split(
    " ",
  ),
  ..." |  |\n|\n\n|\t|\r|\"|'|true|中文|😀|\0|\x1b[31m|\x0b|\ud800|\uffff|\u202e|\u2028".split("|"),
];
const words = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 9 }).map((pieces) => pieces.join(""));
const digestWith = (text, detail = text) => ({
  ...{ title: text, outcome: "failed", reason: text, facts: [text], startedAt: 0, activeMs: 0 },
  sections: [{ title: "Failing", items: ["bad", "plain"].map((tone) => ({ tone, text, detail })) }],
  cases: ["passed", "failed"].map((result) => ({ group: text, name: text, result, detail, file: text })),
  phases: [{ title: text, activeMs: 0, waitedMs: 0, usd: 0, usage: NO_USAGE }],
});

test("anyone's words stay words in Markdown: no HTML, link, mention, heading or cell of theirs", () => {
  const shapeOf = (nodes) =>
    nodes.map(({ type }) => type).filter((type) => !/^(text|inlineCode|code|break|paragraph)$/.test(type));
  const expected = shapeOf(markdownNodes(markdownReport(digestWith("plain"))));
  fc.assert(
    fc.property(words, (text) => {
      const nodes = markdownNodes(markdownReport(digestWith(text)));
      expect(shapeOf(nodes)).toEqual(expected);
      for (const { type, value } of nodes) if (type === "text") expect(value).not.toMatch(/@|#\d|:\/\/|GH-\d|:tada:/);
    }),
    { seed: 7, numRuns: 150 },
  );
  const typed = 'Send <b>a|b</b> to @ana, `now` at http://b.example/x_y *or* #12 & "中文"';
  const line = markdownNodes(markdownReport(digestWith(typed))).find(({ type }) => type === "paragraph");
  expect(line.children.map(({ value }) => value).join("")).toBe(typed);
});

test("anyone's words stay words in XML, and two tests of one name stay two", () => {
  fc.assert(
    fc.property(words, (text) => {
      const { cases } = readJunit(junitReport(digestWith(text)));
      expect(cases.map(({ result }) => result)).toEqual(["passed", "failure"]);
      expect(cases[0].name).not.toBe(cases[1].name);
    }),
    { seed: 7, numRuns: 150 },
  );
  const typed = `a <b> & &amp; "c" 'd' ]]> 中文`;
  expect(readJunit(junitReport(digestWith(typed))).cases[1]).toMatchObject({ group: typed, text: typed });
});

test("the Markdown of the largest run fits in a comment, keeps failures before passes and says what it left out", () => {
  const items = (tone, count) =>
    Array.from({ length: count }, (_, index) => ({
      tone,
      text: `${tone}${index} ${"字*".repeat(60)}`,
      detail: "错\n".repeat(900),
    }));
  const markdown = markdownReport({
    ...digestWith("字".repeat(9000)),
    sections: [
      { title: "Proved", items: items("good", 900) },
      { title: "Failing", items: items("bad", 100) },
    ],
    phases: Array(400).fill({ title: "|".repeat(99), activeMs: 1000, waitedMs: 0, usd: 1, usage: NO_USAGE }),
  });
  expect(Buffer.byteLength(markdown)).toBeLessThan(62_000);
  expect(markdown.match(/❌ bad\d+/g)).toHaveLength(100);
  const omitted = Number(/(\d+) more did not fit/.exec(markdown)[1]);
  expect(omitted + (markdown.match(/✅ good/g)?.length ?? 0)).toBe(900);
  expect(markdown).toContain("| 340 more | 5 min 40 s | $340.00 |\n| **Total** | 6 min 40 s | $400.00 |");
});

test("a key or an app's secret that the user typed is in no text report, nor is the app's path", async () => {
  const folder = temporaryFolder();
  writeFiles(folder, { "app.env": "PAY_SECRET=pay_4f8a<&>9c2e71" });
  const reason = `Needs pay_4f8a<&>9c2e71 and ${KEY}`;
  const events = [planned(story("Pays")), { type: "waived", criterion: "F1.1", reason }, ended("failed", reason)];
  for (const name of ["new/a.md", "new/a.XML"]) {
    await writeReport(runOf(events, { appEnv: join(folder, "app.env") }), join(folder, name), {
      ANTHROPIC_API_KEY: KEY,
    });
    const text = readFileSync(join(folder, name), "utf8");
    expect(text.replaceAll("\\", "")).toContain("Needs [PAY_SECRET] and [ANTHROPIC_API_KEY]");
    expect(text).not.toMatch(/9c2e71|dummy-key|someone/);
  }
});

test.each([
  ["report.pdf", "names no format"],
  ["report", "names no format"],
  ["folder.md", "is a folder"],
  ["file/deeper/report.md", "is not a folder"],
  ["criteria.md", "would overwrite"],
])("--out %s is refused: it %s", (name, cause) => {
  const folder = temporaryFolder();
  writeFiles(folder, { "folder.md/a": "", file: "", "criteria.md": "" });
  const refuse = () =>
    requireReportFiles([join(folder, "new/fine.md"), join(folder, name)], [join(folder, "criteria.md")]);
  expect(refuse).toThrow(UsageError);
  expect(refuse).toThrow(cause);
});
