import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import ts from "typescript";
import { expect, test } from "vitest";
import { counterFiles, countingSteps, fileBug, happyScenes, testing } from "../test/support/counter.ts";
import { examplesIn, RELEASED_EXAMPLES, ROOT } from "../test/support/examples.ts";
import { createWorld, writeFiles } from "../test/support/world.ts";
import { nextTurn } from "./demo/scenes.ts";
import { build, check, Paused, qa, resume, rounds, sweep } from "./index.ts";

async function quickWorld(script = happyScenes) {
  const world = await createWorld(script);
  writeFiles(world.home, {
    ".config/whetstone/whetstone.yaml": "stack: none\nsweepSeconds: 0\nthresholds: { code: 6 }",
  });
  return world;
}

const shop = (options) => ({
  "shop/index.html": counterFiles(options)["index.html"],
  "checks/count.json": JSON.stringify({ title: "counts", steps: countingSteps() }),
});

/** Runs an example as its reader would, in a process that must end by itself. */
async function runExample(world, code) {
  const { outputText } = ts.transpileModule(code, {
    compilerOptions: { module: "esnext", target: "es2023" },
  });
  writeFiles(world.cwd, { "example.mjs": outputText });
  mkdirSync(join(world.cwd, "node_modules"));
  symlinkSync(ROOT, join(world.cwd, "node_modules/whetstone-harness"));
  const { stdout, stderr } = await execa(process.execPath, ["example.mjs"], {
    cwd: world.cwd,
    env: world.env,
    extendEnv: false,
  });
  expect(stderr).toBe("");
  return stdout.split("\n");
}

test("the first released example builds an app, layers its settings, and leaves a report", async () => {
  const world = await quickWorld();
  expect(await runExample(world, RELEASED_EXAMPLES[0])).toEqual([`passed: 1 passed in ${join(world.cwd, "bakery")}`]);
  expect(world.events("run-started")[0].settings).toMatchObject({
    budget: 100,
    thresholds: { design: 8, code: 6, depth: 7 },
  });
  expect(existsSync(join(world.runDir(), "report.html"))).toBe(true);
});

test("the second hears events, pauses on a signal and resumes", async () => {
  const world = await quickWorld();
  expect(await runExample(world, RELEASED_EXAMPLES[1])).toEqual([
    "Planned Counter",
    "paused",
    "Tested round 1",
    "passed",
  ]);
  expect(world.events("run-ended")[0].reason).toBe("It was stopped by its signal.");
});

test("the third, a mode of the user's own, stops at the cap and repeats no step on resume", async () => {
  // The generator's first reply costs more than the example's first budget.
  const world = await quickWorld((request) => {
    const isDear = request.headers["x-whetstone-role"] === "generator" && world.requestsOf("generator").length === 1;
    return { ...nextTurn(happyScenes, request), ...(isDear && { usage: { output_tokens: 300_000 } }) };
  });
  expect(await runExample(world, RELEASED_EXAMPLES[2])).toEqual([
    "Approving Counter",
    expect.stringMatching(/\$5\.00/),
    "passed",
  ]);
  expect(world.events("step-started").filter(({ key }) => /plan|approval/.test(key))).toHaveLength(2);
});

test("each example that the manual has gained or changed since the release runs to a pass", async () => {
  const examples = examplesIn("library.md", "ts");
  expect(examples).not.toEqual([]);
  for (const code of examples.filter((each) => !RELEASED_EXAMPLES.includes(each))) {
    const world = await quickWorld([...happyScenes]);
    writeFiles(world.cwd, shop());
    await runExample(world, code);
    expect(world.events("run-ended").at(-1).outcome, code).toBe("passed");
  }
});

test("qa, check and sweep give a broken app's defects as data, and write reports where cwd says", async () => {
  const world = await quickWorld([testing(1, fileBug()), ...happyScenes]);
  writeFiles(world.cwd, { ...shop({ step: 2 }), "crash/index.html": "<button onclick=nothing()>Go</button>" });
  const here = { env: world.env, cwd: world.cwd };

  const replayed = await check("shop", ["checks"], { ...here, out: ["check.xml"] });
  expect(replayed).toMatchObject({
    outcome: "failed",
    warnings: [],
    checks: [{ title: "counts", status: "failed", problem: { cause: "expectation", step: 2 } }],
  });
  const swept = await sweep("crash", here);
  expect([swept.outcome, swept.findings.map(({ kind }) => kind)]).toEqual([
    "failed",
    expect.arrayContaining(["crash"]),
  ]);
  const tested = await qa("shop", ["# of clicks\nis shown."], { ...here, out: ["qa.xml"] });
  expect(tested).toMatchObject({
    outcome: "failed",
    verdicts: [{ id: "F1.1", text: "# of clicks is shown.", standing: "failed" }],
    findings: [{ title: "A click adds the wrong amount", criterion: "F1.1" }],
  });
  for (const file of ["check.xml", "qa.xml"]) expect(readFileSync(join(world.cwd, file), "utf8")).toContain("<failure");

  const stop = new AbortController();
  const stopped = sweep("shop", { ...here, signal: stop.signal });
  stop.abort("enough");
  await expect(stopped).rejects.toBe("enough");
});

test("the command line shows a run in the user's own mode, and says who can resume it", async () => {
  const world = await quickWorld();
  let isApproved = false;
  const mode = {
    name: "gated",
    async run(crew, { brief }) {
      await crew.planner.plan("plan", brief);
      if (!isApproved) throw new Paused("It awaits approval.");
      return crew.referee.conclude(await rounds(crew));
    },
  };
  const options = { env: world.env, cwd: world.cwd };
  const { run, ...paused } = await build("a counter", { ...options, mode });
  expect(paused).toMatchObject({ outcome: "paused", reason: "It awaits approval." });

  const advice = `resume("${run}", { mode })`;
  const before = world.events();
  const { stdout } = await world.cli(["status"]);
  expect([stdout.includes(advice), stdout.includes("whetstone resume")]).toEqual([true, false]);
  expect(await world.cli(["resume"])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(advice) });
  await expect(resume(run, { ...options, mode: { ...mode, name: "other" } })).rejects.toThrow('the mode "gated"');
  expect(world.events()).toEqual(before);

  isApproved = true;
  expect((await resume(run, { ...options, mode })).outcome).toBe("passed");
});

test("a mode's mistakes pause its run with the cause, and a pass cannot be claimed", async () => {
  const world = await quickWorld();
  const options = (run) => ({ env: world.env, cwd: world.cwd, mode: { name: "mine", run } });
  const plan = ({ planner }) => planner.plan("plan", "a counter");
  const events = [];
  const first = await build("a counter", {
    ...options(async (crew) => {
      for (;;) await plan(crew);
    }),
    onEvent: (event) => events.push(event),
  });
  expect(first).toMatchObject({ outcome: "paused", reason: expect.stringContaining('used the key "plan" twice') });
  expect(events).toEqual(world.events());

  const again = (run, more) => resume(first.run, { ...options(run), ...more });
  await expect(again((crew) => Promise.all([plan(crew), crew.planner.applyNotes("notes")]))).rejects.toThrow(
    "Await each call",
  );
  await expect(again(plan)).rejects.toThrow("returned no { outcome, reason }");
  expect((await again(({ generator }) => generator.build("build"))).reason).toMatch(/"mine".*No round is open/);
  const claim = async () => ({ outcome: "passed", reason: "Trust me." });
  expect(await again(claim)).toMatchObject({
    outcome: "failed",
    reason: expect.stringMatching(/claimed a pass.*1 criterion went unverified/),
  });
  const onEvent = () => Promise.reject(new Error("no database"));
  expect(await again(async (crew) => crew.referee.conclude(await rounds(crew)), { onEvent })).toMatchObject({
    outcome: "paused",
    reason: "onEvent failed: no database",
  });
});
