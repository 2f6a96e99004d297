import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  bash,
  building,
  counterFiles,
  countingSteps,
  fileBug,
  handOver,
  happyScenes,
  planning,
  STORY,
  saveCheck,
  specWith,
  testing,
  write,
} from "../../test/support/counter.ts";
import { createWorld, toolResults, writeFiles } from "../../test/support/world.ts";
import { call, scene, sdkCall } from "../demo/scenes.ts";
import { modeNamed } from "../modes/registry.ts";
import { loadSettings } from "../run/input/settings.ts";
import { send } from "../run/store/inbox.ts";

const twoSprints = [
  planning(call("submit_spec", specWith(STORY, STORY))),
  scene(
    "planner",
    /^# Cut the spec/m,
    call("list_sprints", { list: [{ title: "one", stories: ["F1.1"] }] }),
    call("list_sprints", {
      list: [
        { title: "one", stories: ["F1.1"] },
        { title: "two", stories: ["F1.2"] },
      ],
    }),
  ),
];

test("with no evaluator a run ends built, and with no planner the generator has only the brief", async () => {
  const world = await createWorld(happyScenes);
  const parts = { planner: false, evaluator: false, designGuide: false, examples: false };
  const { summary } = await world.build({ parts, mode: "sprints" }, { brief: "A counter. It counts." });
  expect(summary).toMatchObject({ outcome: "built", rounds: 1, criteria: { passed: 0, unverified: 2 } });
  expect(new Set(world.requests.map(({ role }) => role))).toEqual(new Set(["generator"]));
  expect(world.requests[0].text).toContain("F1.2 It counts.");
  expect(world.requests[0].text).not.toMatch(/purple gradients|Scored examples/);
});

test("every role gets the design guide, the rubric and the assets, and nothing behind a link", async () => {
  const world = await createWorld();
  writeFiles(world.cwd, { "brand/rules.md": "Always teal.", "brand/.env": "SECRET", "secret.txt": "SECRET" });
  symlinkSync("../secret.txt", join(world.cwd, "brand/link.txt"));
  const readRules = () => sdkCall("Read", { file_path: join(world.runDir(), "exchange/assets/rules.md") });
  world.script = [planning(readRules, call("submit_spec", specWith(STORY))), ...happyScenes];
  expect((await world.build({ assets: join(world.cwd, "brand") })).summary.outcome).toBe("passed");
  expect(toolResults(world.requestsOf("planner").at(-1))[0]).toContain("Always teal.");
  expect(readdirSync(join(world.runDir(), "exchange/assets"))).toEqual(["rules.md"]);
  for (const role of ["planner", "generator", "evaluator"]) {
    for (const words of ["purple gradients", "four design criteria", "- rules.md"])
      expect(world.requestsOf(role).at(-1).text).toContain(words);
  }
});

test("a sprint that runs out of rounds carries its open criteria on, and they count at the end", async () => {
  const world = await createWorld([
    ...twoSprints,
    building(1, write(counterFiles({ step: 2 })), handOver()),
    testing(1, fileBug()),
    testing(2, saveCheck(countingSteps("Add", "2"), "F1.2")),
    building(3, write(counterFiles()), handOver()),
    ...happyScenes,
  ]);
  const { summary } = await world.build({ mode: "sprints", rounds: 1, parts: { contracts: false } });
  expect(toolResults(world.requestsOf("planner").at(-1))[0]).toBe("These are left out: F1.2.");
  expect(world.requestsOf("generator").at(-1).text).toMatch(/# Round 2: sprint 2.*Still open from before.*B1/);
  expect(summary).toMatchObject({ outcome: "failed", rounds: 2, criteria: { passed: 1, failed: 1 } });

  // More rounds go to the last sprint; the first stays closed.
  await world.resume({ rounds: 2 });
  expect(world.events("round-started").map(({ stage }) => stage.key)).toEqual(["sprint-1", "sprint-2", "sprint-2"]);
});

test("a sprint whose stories are all waived gets neither talks nor a build, and the app is still scored", async () => {
  const world = await createWorld();
  const propose = call("propose_contract", { approach: "A button.", lines: [{ story: "F1.1", text: "It counts." }] });
  world.script = [
    ...twoSprints,
    scene("generator", /^# Contract for sprint 1/m, propose),
    scene("evaluator", /^# Review the contract/m, call("answer_contract", { agreed: true, reason: "Fine." })),
    testing(1, saveCheck(), saveCheck([...countingSteps(), ...countingSteps("Add", "2")], "S1.1")),
    ...happyScenes,
  ];
  const onEvent = ({ type }) =>
    type === "stages-planned" && void send(world.runDir(), { type: "waive", criterion: "F1.2", reason: "Later" });
  const { summary } = await world.build({ mode: "sprints" }, { onEvent });
  expect(summary).toMatchObject({ outcome: "passed", criteria: { passed: 2, waived: 1 } });
  expect(world.requestsOf("generator").at(-1).text).toContain("F1.2: Later");
  expect(world.requestsOf("generator").at(-1).text).not.toMatch(/# (Contract for|Round \d:) sprint 2/);
});

test("talks are bounded, the stricter contract stands, no code comes first, and no contract is made up", async () => {
  const propose = (story) => call("propose_contract", { approach: "A button.", lines: [{ story, text: "It works." }] });
  const stricter = {
    agreed: false,
    reason: "Vague.",
    rewrite: [{ line: 1, text: "Two clicks give two." }],
    add: [{ story: "F1.1", text: "It starts at 0.", kind: "content" }],
  };
  const world = await createWorld([
    ...twoSprints,
    scene("generator", /^# Contract for sprint 1/m, bash("touch early.js"), handOver(), propose("F1.1")),
    scene("generator", /^# Contract for sprint 2/m, propose("F1.1")),
    scene("evaluator", /^# Review the contract/m, call("answer_contract", stricter)),
    ...happyScenes,
  ]);
  const { summary } = await world.build({ mode: "sprints", rounds: 1 });
  const results = toolResults(world.requestsOf("generator").at(-1));
  expect(results.slice(0, 2)).toEqual([
    expect.stringContaining("Read-only file system"),
    expect.stringContaining("No handover is due"),
  ]);
  expect(results.at(-1)).toContain("F1.1 is not a story of this sprint");
  expect(world.events("talked")).toHaveLength(3);
  expect(readFileSync(join(world.runDir(), "exchange/sprint-1/contract.md"), "utf8")).toMatch(
    /stricter version stands.*S1.1 Two clicks give two.*S1.2 It starts at 0. \[content\]/s,
  );
  expect(summary).toMatchObject({
    outcome: "paused",
    reason: expect.stringContaining("no valid contract for sprint 2"),
    criteria: { passed: 1, unverified: 3 },
  });
});

test("a critic cannot score a page that it has not explored, and is told what was measured", async () => {
  const mark = { reason: "Lovely.", score: 10 };
  const page = '<!doctype html><p style="color:#ccc;width:900px">Faint</p><script>console.error("oops")</script>';
  const world = await createWorld([
    building(1, write({ "index.html": page }), handOver()),
    scene(
      "evaluator",
      /^# Round 1: critique/m,
      call("browser", { show: "screenshot" }),
      call("critique", {
        behaviour: "None.",
        critique: "Ship it.",
        quality: mark,
        originality: mark,
        craft: mark,
        functionality: mark,
      }),
    ),
  ]);
  const { summary } = await world.build({ mode: "design", stack: "static", rounds: 1 });
  const last = world.requestsOf("evaluator").at(-1);
  expect(toolResults(last)[1]).toContain("phone screenshot, scroll, hover, click, design_examples");
  expect(last.text).toMatch(/Overflow at 1280 px: none.*1 below WCAG AA.*Faint.*Overflow at 375 px: 5\d\d px.*oops/);
  expect(summary).toMatchObject({ outcome: "failed", reason: "No iteration was scored." });
});

test("the article's three set-ups are valid settings", async () => {
  const [world, folder] = [await createWorld(), join(import.meta.dirname, "../../setups")];
  const modes = readdirSync(folder).map((name) => loadSettings(world, {}, join(folder, name)).mode);
  expect(modes.filter((mode) => modeNamed(mode, "build"))).toEqual(["continuous", "solo", "sprints"]);
});
