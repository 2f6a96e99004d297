import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  building,
  counterFiles,
  countingSteps,
  fileBug,
  handOver,
  happyScenes,
  MANIFEST,
  planning,
  ruling,
  STORY,
  saveCheck,
  score,
  scoring,
  screenshot,
  specWith,
  testing,
  write,
} from "../../test/support/counter.ts";
import { createWorld, toolResults } from "../../test/support/world.ts";
import { call } from "../demo/scenes.ts";

const page = (world) => readFileSync(join(world.dir, "index.html"), "utf8");
const lastResults = (world, role, cue) =>
  toolResults(world.requestsOf(role).findLast(({ text }) => text.includes(cue)));

test("a regression is caught with no model, the best round is left in the workspace, and more rounds go on from it", async () => {
  const world = await createWorld([
    scoring(1, screenshot, score(5)),
    building(2, write({ ...counterFiles({ step: 2 }), "extra.txt": "from round 2" }), handOver()),
    ...happyScenes,
  ]);
  const failed = await world.build({ rounds: 2 });
  expect(failed.summary).toMatchObject({ outcome: "failed", rounds: 2, criteria: { passed: 1, failed: 0 } });
  expect(failed.summary.reason).toContain("In round 1, the best, a score missed its threshold");
  expect(world.requests.some(({ text }) => text.includes("# Round 2: test"))).toBe(false);
  expect(readFileSync(join(world.runDir(), "exchange/round-2/review.md"), "utf8")).toMatch(/failed at step 2/);
  expect(page(world)).toContain("+1");
  expect(existsSync(join(world.dir, "extra.txt"))).toBe(false);

  await expect(world.resume({ rounds: 2 })).rejects.toThrow("Give --rounds 3 or more");
  const before = world.requests.length;
  expect((await world.resume()).summary.outcome).toBe("failed");
  expect(world.requests).toHaveLength(before);

  const { summary } = await world.resume({ rounds: 3 });
  expect(summary).toMatchObject({ outcome: "passed", rounds: 3 });
  expect(world.requestsOf("generator").at(-1).text).toContain("put back to round 1");
});

test("a check whose target is gone goes back to the evaluator, who may change its targets and not its values", async () => {
  const retarget = (steps) => call("retarget_check", { id: "C1", reason: "The button was renamed.", steps });
  const world = await createWorld([
    scoring(1, screenshot, score(5)),
    building(2, write(counterFiles({ label: "Plus" })), handOver()),
    testing(2, retarget(countingSteps("Plus", "2")), retarget(countingSteps("Plus"))),
    ...happyScenes,
  ]);
  const { summary, history } = await world.build();
  expect(lastResults(world, "evaluator", "# Round 2: test")).toEqual([
    expect.stringContaining("Keep every expectation"),
    "C1 now: passed",
  ]);
  expect(summary).toMatchObject({ outcome: "passed", rounds: 2 });
  expect(history.ledger.amendments).toMatchObject([{ amendment: "The button was renamed." }]);
});

test("a dispute goes to a fresh evaluator, and an amended check must still fail where the bug was found", async () => {
  const amendTo = (steps) =>
    call("rule", { about: "C1", decision: "amended", reason: "One, not five.", check: { steps } });
  const anyChange = [countingSteps()[0], { expect: "text", target: "#n", above: 0 }];
  const world = await createWorld([
    building(1, write(counterFiles({ step: 2 })), handOver()),
    testing(1, fileBug(countingSteps("Add", "5"))),
    building(2, write(counterFiles()), handOver({ disputes: [{ about: "C1", reason: "The spec says one." }] })),
    ruling(2, amendTo(anyChange), amendTo(countingSteps())),
    ...happyScenes,
  ]);
  const { summary, history } = await world.build();
  expect(lastResults(world, "evaluator", "# Round 2: rule")).toEqual([
    expect.stringContaining("no longer fails on the build where B1 was found"),
    "Recorded. C1 now: passed",
  ]);
  expect(summary).toMatchObject({ outcome: "passed", rounds: 2 });
  expect(history.ledger.rulings).toHaveLength(1);
});

test("work that needs a file no checkpoint holds goes back to the generator with the log, and costs no QA", async () => {
  const files = counterFiles();
  const world = await createWorld([
    building(
      1,
      write({
        ...files,
        ".gitignore": "local.js",
        "local.js": "",
        "server.js": `require("./local.js");${files["server.js"]}`,
      }),
      call("app", { action: "restart" }),
      handOver(),
    ),
    building(2, write({ ".gitignore": "" }), handOver()),
    ...happyScenes,
  ]);
  const { summary } = await world.build();
  const [, live, handover] = lastResults(world, "generator", "# Round 1: build");
  expect(live).toContain("Running.");
  expect(handover).toMatch(/Not accepted[\s\S]*Cannot find module '.\/local.js'/);
  expect(world.requestsOf("evaluator").some(({ text }) => text.includes("# Round 1"))).toBe(false);
  expect(summary).toMatchObject({ outcome: "passed", rounds: 2 });
});

test("three rounds with no progress end the run, and a failing install is never tested", async () => {
  const broken = { ...counterFiles(), "whetstone-app.yaml": `${MANIFEST}    install: echo no such package; exit 7` };
  const world = await createWorld([
    building(1, write(broken), ...Array(5).fill(handOver())),
    building("\\d+", ...Array(5).fill(handOver())),
    ...happyScenes,
  ]);
  const { summary } = await world.build();
  expect(summary).toMatchObject({ outcome: "failed", rounds: 3, criteria: { passed: 0, unverified: 1 } });
  expect(summary.reason).toMatch(/3 rounds made no progress.*does not start/);
  expect(world.requestsOf("generator").at(-1).text).toContain("no such package");
  expect(world.requestsOf("evaluator")).toEqual([]);
});

test("many criteria are tested in fresh conversations of at most 15, beside the journeys", async () => {
  const stories = Array.from({ length: 31 }, (_, index) => ({ ...STORY, text: `${STORY.text} (${index})` }));
  const world = await createWorld([
    planning(call("submit_spec", specWith(...stories))),
    testing(1, saveCheck()),
    ...happyScenes,
  ]);
  await world.build({ rounds: 1 });
  const firsts = world
    .requestsOf("evaluator")
    .filter(({ body }) => !body.messages.some(({ role }) => role === "assistant"));
  const criteriaIn = ({ text }) => text.match(/- F1\.\d+ /g)?.length ?? 0;
  // The journeys are given the whole spec, and the last conversation reads the one proof.
  expect(firsts.map(criteriaIn).sort((first, second) => first - second)).toEqual([1, 10, 10, 11, 31]);
});

test("an evaluator that is stopped after its last check still gets to file what it found", async () => {
  const dataLoss = fileBug(countingSteps("Add", "7"), { criterion: undefined, harm: "loses-data" });
  const world = await createWorld(happyScenes);
  const stop = new AbortController();
  const onEvent = ({ type }) => type === "check-saved" && stop.abort();
  expect((await world.build({ rounds: 1 }, { signal: stop.signal, onEvent })).summary.outcome).toBe("paused");

  world.script = [testing(1, dataLoss), ...happyScenes];
  expect((await world.resume()).summary).toMatchObject({
    outcome: "failed",
    reason: expect.stringMatching(/blocking finding/),
  });
});

test("a finding that is filed again takes on a criterion that a check shows it to break, and is not doubled", async () => {
  const world = await createWorld([
    planning(call("submit_spec", specWith(STORY, { ...STORY, text: "Two clicks add two." }, STORY))),
    building(1, write(counterFiles({ step: 2 })), handOver()),
    testing(1, fileBug(undefined, { alsoBreaks: ["F1.2", "F1.3"] }), fileBug(undefined, { criterion: "F1.2" })),
    ...happyScenes,
  ]);
  const { summary, history } = await world.build({ rounds: 1 });
  expect([summary.criteria.failed, history.ledger.findings.size]).toEqual([2, 1]);
  expect(history.ledger.findings.get("B1").alsoBreaks).toEqual(["F1.2"]);
  expect(history.ledger.checks.get("C2").criterion).toBe("F1.2");
});
