import fc from "fast-check";
import { expect, test } from "vitest";
import { FAILED, PASSED, recordRun, round, SPEC, savedCheck } from "../../../test/support/recorded-run.ts";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { RunRecord } from "../../report/read/record.ts";
import { entriesOf } from "../../report/read/transcripts.ts";
import { requireGit } from "../../run/preflight/git.ts";
import { readRun } from "../../run/store/state.ts";
import { Checkpoints, NO_FILES } from "../../workspace/checkpoints.ts";
import { NO_USAGE } from "../settings/prices.ts";
import { changesBetween } from "./changes.ts";

const planned = { type: "spec-written", spec: SPEC };
const finding = { id: "B1", title: "Adds two", observed: "2", cause: "+2", criterion: "F1.1", check: "C1" };
const filed = { type: "finding-filed", finding: { ...finding, round: 2, checkpoint: "code-2" } };
const recordOf = (...events) => new RunRecord(recordRun([planned, ...events.flat()]).runDir);

test("a round is shown as it stood when it was tested, whatever was found or amended later", () => {
  const record = recordOf(
    round(1, PASSED, savedCheck(1)),
    round(2, FAILED, filed),
    round(3, FAILED),
    round(4, PASSED, savedCheck(4, "Plus")),
  );
  const { features, findings, amendments, overview } = record.contents();
  expect(features[0].rows.map(({ cells, inWorkspace }) => [...cells, inWorkspace])).toEqual([
    ["proved", "regressed", "failed", "proved", "proved"],
    Array(5).fill("unverified"),
  ]);
  expect(findings).toMatchObject([{ id: "B1", state: "fixed", fixedIn: 4 }]);
  expect(amendments).toMatchObject([{ round: 4 }]);
  expect(overview).toEqual(readRun(record.runDir).overview);

  const [proofs] = record.proofs(["F1.1"]);
  expect(
    proofs.map(({ replays: [{ check, result }] }) => [/Add|Plus/.exec(check.steps[0].target)[0], result.status]),
  ).toEqual([
    ["Add", "passed"],
    ["Add", "failed"],
    ["Add", "failed"],
    ["Plus", "passed"],
    ["Plus", "passed"],
  ]);
  expect(record.finding("B1")).toMatchObject({ seen: { result: FAILED }, fixed: { result: PASSED } });
});

test("a failure after a round with no answer is still a regression, and a restore opens the finding again", () => {
  const flaky = { ...FAILED, status: "flaky" };
  expect(
    recordOf(round(1, PASSED, savedCheck(1)), round(2, flaky), round(3, FAILED)).contents().features[0].rows[0].cells,
  ).toEqual(["proved", "unverified", "regressed"]);

  const restored = recordOf(round(1, PASSED, savedCheck(1)), round(2, FAILED, filed), round(3, PASSED), {
    type: "restored",
    round: 2,
    replaced: "x",
  }).contents();
  expect(restored.features[0].rows[0].inWorkspace).toBe("failed");
  expect(restored.findings).toMatchObject([{ state: "blocking", fixedIn: 3 }]);
});

test("a dispute is shown with its ruling, or as open", () => {
  const disputes = ["B1", "C9"].map((about) => ({ about, reason: "It is meant so." }));
  const ruling = { about: "B1", reason: "It is not.", decision: "upheld" };
  const handover = { type: "handed-over", key: "k", round: 3, summary: "Done.", assumptions: ["No minus."], disputes };
  const view = recordOf(
    round(1, PASSED, savedCheck(1)),
    round(2, FAILED, filed),
    round(3, FAILED, handover, { type: "ruled", round: 3, ruling }),
  ).contents();
  expect(view.disputes.map((each) => each.ruling)).toEqual([ruling, undefined]);
  expect(view.assumptions).toEqual(["Counting starts at nought.", "No minus."]);
});

test("the timeline gives all active time to a role, the harness or a wait, and none to a pause", () => {
  const spent = (role, at) => ({ type: "spent", at, role, model: "m", usage: NO_USAGE, usd: 1, estimated: false });
  const { timeline, overview } = recordOf(
    { type: "conversation-started", at: 3000, name: "plan", role: "planner", session: "s" },
    { type: "waiting", at: 4000, until: 9000, reason: "a rate limit" },
    spent("planner", 10_000),
    { type: "run-ended", at: 11_000, outcome: "paused", reason: "Stopped." },
    { type: "run-resumed", at: 500_000 },
    spent("generator", 502_000),
  ).contents();
  expect(timeline.spans.map(({ lane, fromMs, toMs }) => [lane, toMs - fromMs])).toEqual([
    ["harness", 2000],
    ["planner", 1000],
    ["waiting", 5000],
    ["planner", 2000],
    ["generator", 2000],
  ]);
  expect(timeline.spans.at(-1).toMs).toBe(overview.activeMs);
  expect(timeline.spend.at(-1).usd).toBe(overview.summary.spendUsd);
});

test("builders and evaluators who work at once have a lane each, and one's wait stops no other", () => {
  const [first, second] = ["round-1/build/builder-1/F1/try-1", "round-1/build/builder-2/F2/try-1"];
  const begin = (at, role, step) => ({ type: "conversation-started", at, name: step, role, session: "s", step });
  const end = (at, key) => ({ type: "step-finished", at, key });
  const { timeline } = recordOf(
    begin(2000, "generator", first),
    begin(3000, "generator", second),
    { type: "waiting", at: 4000, until: 5000, reason: "a rate limit", step: first },
    { type: "activity", at: 6000, text: "merging" },
    end(7000, first),
    end(8000, second),
    begin(8000, "evaluator", "qa/batch-1"),
    begin(8000, "evaluator", "qa/batch-2"),
    end(9000, "qa/batch-1"),
    begin(9000, "evaluator", "qa/batch-3"),
    end(11_000, "qa"),
  ).contents();
  expect(timeline.spans.map(({ lane, row, fromMs, toMs, subject }) => [lane, row, fromMs, toMs, subject])).toEqual([
    ["harness", 1, 0, 1000, undefined],
    ["builder", 1, 1000, 3000, "builder-1"],
    ["builder", 2, 2000, 7000, "builder-2"],
    ["waiting", 1, 3000, 4000, "a rate limit"],
    ["builder", 1, 4000, 6000, "builder-1"],
    ["evaluator", 1, 7000, 8000, "qa/batch-1"],
    ["evaluator", 2, 7000, 10_000, "qa/batch-2"],
    ["evaluator", 1, 8000, 10_000, "qa/batch-3"],
  ]);
});

test("the changes between any two rounds follow from each round's own", () => {
  const tree = fc.dictionary(fc.constantFrom("a", "b", "c"), fc.constantFrom("1", "2"));
  const differences = (old, current) =>
    ["a", "b", "c"]
      .filter((path) => old[path] !== current[path])
      .map((path) => ({ path, before: old[path], after: current[path] }));
  fc.assert(
    fc.property(fc.array(tree, { minLength: 4, maxLength: 4 }), fc.nat(3), fc.nat(3), (trees, from, to) => {
      const changes = trees
        .slice(1)
        .map((each, index) => ({ round: index + 1, files: differences(trees[index], each) }));
      expect(changesBetween(changes, from, to)).toEqual(differences(trees[from], trees[to]));
    }),
    { seed: 7 },
  );
});

test("a checkpoint's files are read back as text, unless they are binary or huge", async () => {
  const [store, folder, git] = [temporaryFolder(), temporaryFolder(), await requireGit({ env: process.env })];
  const texts = { "a b/é.txt": "née 日本\n\n", empty: "", last: "no newline" };
  writeFiles(folder, { ...texts, binary: Buffer.from([1, 0, 255]), huge: "x".repeat(400_000) });
  const checkpoint = await (await Checkpoints.open(git, store, folder)).save();
  const checkpoints = Checkpoints.existing(git, store);
  const versions = await checkpoints.versions(NO_FILES, checkpoint);
  const contents = await checkpoints.contents(versions.map(({ after }) => after));
  expect(
    Object.fromEntries(
      versions.map(({ path, after }) => [path, contents.get(after).text ?? contents.get(after).unshown]),
    ),
  ).toEqual({
    ...texts,
    binary: "It is not text.",
    huge: "It is over 300 kB.",
  });
});

test("a transcript's calls get their answers and pictures, and a torn line costs only itself", () => {
  const line = (from, ...content) => JSON.stringify({ at: 1, from, content });
  const answer = [
    { type: "text", text: "A page." },
    { type: "image", file: "p.jpg" },
  ];
  const lines = [
    JSON.stringify({ at: 1, from: "harness", content: "Test it." }),
    line(
      "model",
      { type: "thinking", thinking: "Hm." },
      { type: "tool_use", id: "1", name: "mcp__whetstone__browser", input: { steps: [{ do: "reload" }] } },
    ),
    '{"at":1,"from":"mod',
    line("tools", { type: "tool_result", tool_use_id: "1", is_error: true, content: answer }),
  ];
  expect(entriesOf(lines.join("\n"))).toMatchObject([
    { kind: "task", text: "Test it." },
    { kind: "thought", text: "Hm." },
    {
      kind: "call",
      tool: "browser",
      input: { steps: '{"do":"reload"}' },
      text: "A page.",
      isError: true,
      pictures: ["p.jpg"],
    },
  ]);
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), fc.string(), (blocks, junk) => {
      expect(entriesOf([line("model", ...blocks), junk, lines[0]].join("\n")).at(-1).text).toBe("Test it.");
    }),
    { seed: 7 },
  );
});
