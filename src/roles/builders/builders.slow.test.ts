import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import {
  bash,
  counterFiles,
  countingSteps,
  handOver,
  happyScenes,
  planning,
  STORY,
  saveCheck,
  score,
  scoring,
  screenshot,
  specWith,
  testing,
  write,
} from "../../../test/support/counter.ts";
import { sh } from "../../../test/support/repository.ts";
import { createWorld, reject, toolResults, writeFiles } from "../../../test/support/world.ts";
import { call, nextTurn, scene } from "../../demo/scenes.ts";
import { workSetAside } from "../../domain/state/workspace.ts";
import { Paused } from "../../domain/util/errors.ts";
import { steer } from "../../run/store/control.ts";

/** Its server runs all of `features/` as one script, and its install makes the lock file from `wanted/`. */
const APP = {
  ...counterFiles(),
  "features/0.js": "",
  "wanted/0": "base",
  "whetstone-app.yaml": `services:
  web:
    install: |
      [ -d node_modules ] || { mkdir node_modules; echo "installed-$RANDOM$RANDOM" > node_modules/id; }
      cat wanted/* > package-lock.json
    start: cat features/*.js | node - && node server.js`,
  ".gitignore": "node_modules",
};

const planned = (...features) =>
  planning(
    call("submit_spec", {
      ...specWith(),
      features: features.map((more, index) => ({
        title: `Part ${index + 1}`,
        description: "A part.",
        stories: [STORY],
        ...more,
      })),
    }),
  );
const foundation = scene(
  "generator",
  /^# Lay the foundation/m,
  write(APP),
  handOver({ summary: "Features go in features/." }),
);
const feature = (id, ...turns) => scene("generator", new RegExp(`^# Round 1: build ${id},`, "m"), ...turns);
const merging = (...turns) => scene("generator", /^# Merge:/m, ...turns);
const UNTESTED = { mode: "parallel", parts: { evaluator: false } };

const read = (world, name) => readFileSync(join(world.dir, name), "utf8");
const requestsWith = (world, words) => world.requests.filter(({ text }) => text.includes(words));
const isMerged = (world, title) => world.events("merged").some((merge) => merge.title === title);
async function until(isTrue) {
  while (!isTrue()) await sleep(50);
}

test("builders work at once and apart, on one install and one cached prompt, and only what starts is merged", async () => {
  const look = bash("cat node_modules/id; ls features ../../*/app ../../../../../../../work/app");
  const adding = (name) => [
    look,
    write({ [`features/${name}.js`]: "const taken = 1;", [`wanted/${name}`]: name }),
    bash("cat wanted/* > package-lock.json"),
    handOver({ summary: `${name} is there.` }),
  ];
  const scenes = [
    planned({}, {}, { needs: ["Part 1"] }),
    foundation,
    feature("F1", adding("one")),
    feature("F2", adding("two")),
    feature("F3", bash("cp features/one.js saw-one"), handOver()),
    merging(write({ "features/two.js": "const free = 2;" }), handOver()),
    scene("generator", /finish the merged app|owner has added/, write({ noted: "yes" }), handOver()),
    scene("planner", /./, call("revise_spec", {})),
  ];
  const world = await createWorld(async (request) => {
    const text = JSON.stringify(request.body);
    if (text.includes("build F1,")) await until(() => requestsWith(world, "build F2,").length > 0);
    if (text.includes("build F2,")) await until(() => isMerged(world, "Part 3"));
    return nextTurn(scenes, request);
  });
  const onEvent = ({ type, title }) => type === "merged" && title === "Part 2" && steer(world.runDir(), "Note it.");
  const { summary } = await world.build(UNTESTED, { onEvent });

  expect(summary, summary.reason).toMatchObject({ outcome: "built", rounds: 1 });
  expect(
    ["features/one.js", "features/two.js", "saw-one", "package-lock.json", "noted"].map((name) => read(world, name)),
  ).toEqual(["const taken = 1;\n", "const free = 2;\n", "const taken = 1;\n", "base\none\ntwo\n", "yes\n"]);
  expect(requestsWith(world, "# Merge:")[0].text).toMatch(/does not start.*'taken' has already been declared/);
  expect(await sh(world, "git log --format=%s")).toMatch(/Part 2\nPart 3\nPart 1/);

  const [first, second] = ["build F1,", "build F2,"].map((words) => toolResults(requestsWith(world, words)[1])[0]);
  expect(/installed-\d+/.exec(second)[0]).toBe(/installed-\d+/.exec(first)[0]);
  expect(second).not.toMatch(/one\.js|1\/app|saw-one/);
  expect(requestsWith(world, "build F2,")[0].text).toContain("Features go in features/.");
  const prefixes = world.requestsOf("generator").map(({ body }) => JSON.stringify([body.tools, body.system]));
  expect(new Set(prefixes).size).toBe(1);
});

test("a pause keeps unmerged work and completes a merge that was cut short, and the user's edit is not lost", async () => {
  const scenes = [
    planned({}, {}),
    foundation,
    feature("F1", write({ "features/one.js": "// one" }), handOver()),
    scene("generator", /interrupted and has been resumed/, handOver()),
    feature("F2", write({ "features/0.js": "// the builder's" }), bash("echo halfway")),
    merging(handOver(), { text: "Done." }),
  ];
  let merges = 0;
  const world = await createWorld(async (request, response) => {
    const last = JSON.stringify(request.body.messages.slice(-2));
    if (last.includes("echo halfway") && world.events("run-resumed").length === 0)
      return reject(response, 402, "no credit");
    // The first time, it hands over with the markers still there.
    if (last.includes("# Merge:") && ++merges === 2)
      return { calls: [...bash("sed -i '/^[<=>]\\{7\\}/d' features/0.js").calls, ...handOver().calls] };
    return nextTurn(scenes, request);
  });
  const onEvent = ({ type }) => {
    if (type === "merged") throw new Paused("Cut short.");
  };
  expect((await world.build(UNTESTED, { onEvent })).summary.outcome).toBe("paused");
  expect(existsSync(join(world.dir, "features/one.js"))).toBe(false);

  writeFileSync(join(world.dir, "features/0.js"), "// the user's\n");
  const { summary } = await world.resume({ builders: 1 });
  expect(summary, summary.reason).toMatchObject({ outcome: "built", rounds: 1 });
  expect([read(world, "features/one.js"), read(world, "features/0.js")]).toEqual([
    "// one\n",
    "// the builder's\n// the user's\n",
  ]);
  expect(requestsWith(world, "# Merge:")[0].text).toMatch(/features\/0.js: both versions.*changed these files by hand/);
  expect(world.events("merged")).toHaveLength(2);
});

test("at the cap what was merged is tested, and with more money each builder goes on from its own work, and an extension is shared too", async () => {
  const [click] = countingSteps();
  const clicking = (times) => [
    ...Array(times - 1).fill({ ...click, proves: false }),
    ...countingSteps("Add", String(times)),
  ];
  const extra = (title) => ({ title, description: "More.", stories: [{ text: `It counts to ${title}.` }] });
  const dear = { ...write({ "features/two.js": "half (" }), usage: { input_tokens: 1, output_tokens: 430_000 } };
  const scenes = [
    planned({}, {}, { needs: ["Part 2"] }),
    foundation,
    feature("F1", write({ "features/one.js": "// one" }), handOver({ assumptions: ["One."] })),
    feature("F2", dear),
    scene(
      "generator",
      /^# Round 2: build F2,/m,
      bash("sed -i 's|half (|// whole|' features/two.js"),
      handOver({ summary: "Two." }),
    ),
    scene("generator", /^# Round 2: build F3,/m, write({ "features/three.js": "" }), handOver({ summary: "Three." })),
    testing(1, saveCheck()),
    testing(2, saveCheck(clicking(2), "F2.1"), saveCheck(clicking(3), "F3.1")),
    scoring(2, screenshot, score(8, { missed: ["Counting further"] })),
    scene("planner", /^# Extend the spec/m, call("extend_spec", { features: ["Four", "Five"].map(extra) })),
    scene("generator", /^# Round 3: build F\d,/m, bash('touch "features/extra-$$-$RANDOM.js"'), handOver()),
    testing(3, saveCheck(clicking(4), "F4.1"), saveCheck(clicking(5), "F5.1")),
    ...happyScenes,
  ];
  const world = await createWorld(async (request) => {
    if (JSON.stringify(request.body).includes("build F2,")) await until(() => isMerged(world, "Part 1"));
    return nextTurn(scenes, request);
  });
  const paused = await world.build({
    mode: "parallel",
    budget: 10,
    prices: { "claude-opus-5-6": { input: 0.1, output: 20 } },
  });
  expect(paused.summary).toMatchObject({
    outcome: "paused",
    reason: expect.stringContaining("too little to build"),
    criteria: { passed: 1 },
  });
  expect(paused.summary.spendUsd).toBeLessThan(10);
  expect(existsSync(join(world.dir, "features/two.js"))).toBe(false);
  expect(workSetAside(paused.history.workspace)).toMatchObject([{ builder: 1, files: ["features/two.js"] }]);

  const { history, summary } = await world.resume({ budget: 100 });
  expect(summary, summary.reason).toMatchObject({ outcome: "passed", rounds: 3, criteria: { passed: 5 } });
  expect(world.events("task-taken").map(({ builder, task }) => `${builder} ${task.id}`)).toEqual([
    "1 F2",
    "2 F1",
    "1 F2",
    "1 F3",
    "1 F4",
    "2 F5",
  ]);
  expect(read(world, "features/two.js")).toBe("// whole\n");
  expect(workSetAside(history.workspace)).toEqual([]);
  expect(history.ledger.rounds[1].handover.summary).toBe("Two.\n\nThree.");
});

test("a change to a repository needs no foundation, and arrives whole on its branch", async () => {
  const world = await createWorld([
    planned({}, {}),
    feature("F1", write({ "features/one.js": "// one" }), bash("ls -A"), handOver()),
    feature("F2", bash("git mv features/0.js features/two.js"), handOver()),
  ]);
  writeFiles(world.dir, {
    ...APP,
    ".gitignore": "node_modules\n.env\n*.kept",
    "package-lock.json": "base",
    "a.kept": "",
    ".env": "SECRET",
  });
  await sh(world, "git init -qb trunk; git add -A; git add -f a.kept; git commit -qm Start");
  const { summary, history } = await world.build(UNTESTED);
  expect(summary, summary.reason).toMatchObject({ outcome: "built" });
  expect(
    await sh(
      world,
      `git diff --name-status --no-renames trunk ${history.branch} -- features a.kept; git status --short`,
    ),
  ).toBe("D\tfeatures/0.js\nA\tfeatures/one.js\nA\tfeatures/two.js");
  expect(toolResults(requestsWith(world, "build F1,").at(-1))[1]).toMatch(/^(?!.*\.env).*node_modules/s);
});
