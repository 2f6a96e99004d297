import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, soloing, write } from "../../test/support/counter.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";
import { sdkCall } from "../demo/scenes.ts";
import { changeSettings, loadSettings } from "../run/input/settings.ts";

test.each([
  [["build", "  "], {}, /brief is empty/],
  [["build", "idea.md"], { "idea.md": "a counter" }, /idea.md is a file.*--brief/],
  [["build", "a", "counter"], {}, /too many arguments.*\n.*in quotes/],
  [["build", "--brief", "nowhere.md"], {}, /nowhere.md does not exist/],
  [["build", "--brief", "big.md"], { "big.md": "x".repeat(1_000_001) }, /limit of 1 MB/],
  [["build", "x", "--config", "c.yaml"], { "c.yaml": "rounds: 2\nbudgte: 5" }, /c.yaml:2: .*budgte.*budget/],
  [
    ["build", "x", "--config", "c.yaml"],
    { "c.yaml": "prompts: p", "p/planner.md": "{{nope}}" },
    /planner.md uses \{\{nope\}\}/,
  ],
  [["build", "x", "--budget", "lots"], {}, /--budget.*number above 0/],
  [["build", "x", "--mode", "qa"], {}, /no mode "qa".*continuous, sprints/],
  [["build", "x", "--builders", "2"], {}, /--builders is for --mode parallel/],
  [["build", "x", "--mode", "parallel", "--builders", "9"], {}, /builders.*8/],
  [["build", "x", "--until", "soon"], {}, /--until cannot read "soon"/],
  [["build", "x", "--dir", "mine", "--detach"], { "mine/notes.txt": "keep" }, /already holds files/],
  [["design", "x", "--iterations", "40"], {}, /iterations.*15/],
  [["qa", ".", "--criteria", "c.txt"], { "index.html": "", "c.txt": "# Only a heading\n" }, /holds no criteria/],
  [["check", ".", "c.yaml"], { "index.html": "", "c.yaml": "title: x\nsteps:\n  - { do: clik }" }, /c.yaml:3.*clik/],
  [["status"], {}, /No run was started in this folder/],
])("%j exits 2 with the cause, and spends and changes nothing", async (args, files, message) => {
  const world = await createWorld();
  writeFiles(world.cwd, files);
  const before = readdirSync(world.cwd, { recursive: true });
  const { exitCode, stderr } = await world.cli(args);
  expect(stderr).toMatch(message);
  expect([exitCode, world.requests, existsSync(world.store)]).toEqual([2, [], false]);
  expect(readdirSync(world.cwd, { recursive: true })).toEqual(before);
});

test("with no key, build, calibrate and doctor exit 2 and name the variable", async () => {
  const world = await createWorld([], { ANTHROPIC_API_KEY: undefined });
  const build = await world.cli(["build", "a counter", "--json"]);
  expect([build.exitCode, JSON.parse(build.stdout)]).toEqual([
    2,
    { error: expect.stringContaining("Set ANTHROPIC_API_KEY") },
  ]);
  const calibrate = await world.cli(["calibrate", "planted"]);
  expect([calibrate.exitCode, calibrate.stderr, readdirSync(world.cwd)]).toEqual([
    2,
    expect.stringMatching(/^whetstone: .*ANTHROPIC_API_KEY/),
    [],
  ]);
  writeFiles(world.cwd, { "c.yaml": "mode: sprint" });
  const doctor = await world.cli(["doctor", "--json", "--config", "c.yaml"]);
  const problems = JSON.parse(doctor.stdout).checks.filter(({ ok }) => !ok);
  expect([doctor.exitCode, problems]).toMatchObject([
    2,
    [
      { problem: expect.stringContaining('no mode "sprint"') },
      { problem: expect.stringContaining("ANTHROPIC_API_KEY") },
    ],
  ]);
});

test("flags outrank --config, which outranks the user's file, and a file in the current folder counts for nothing", async () => {
  const world = await createWorld();
  writeFiles(world.root, {
    "home/.config/whetstone/whetstone.yaml":
      "budget: 1\nrounds: 1\nthresholds: { code: 9 }\nroles: { planner: { model: a, effort: low } }",
    "work/run.yaml": "\uFEFFbudget: 2\r\nrounds: 2\r\n\r\nthresholds: { design: 5 }\r\nprices:\r\n  # none yet\r\n",
    "work/whetstone.yaml": "sandbox: false",
  });
  const settings = loadSettings(world, { budget: 3, model: "b" }, "run.yaml");
  expect(settings).toMatchObject({ budget: 3, rounds: 2, sandbox: true, thresholds: { code: 9, design: 5, depth: 7 } });
  expect(settings.roles).toEqual({ planner: { effort: "low" } });
});

test("solo gets the raw brief, the coding tools and the user's prompt, and is built with no manifest", async () => {
  const world = await createWorld([soloing(write({ "index.html": "hello" }))]);
  writeFiles(world.cwd, {
    "secret.txt": "PRIVATE",
    "c.yaml": "prompts: mine",
    "mine/solo.md": "Use tabs. {{manifest}}",
  });
  const input = `\uFEFFa counter 计数器\r\nsee @${world.cwd}/secret.txt {{manifest}}`;
  const { exitCode, stdout } = await world.cli(
    ["build", "--brief", "-", "--mode", "solo", "--config", "c.yaml", "--json"],
    { input },
  );
  const summary = JSON.parse(stdout);
  expect([exitCode, summary]).toMatchObject([
    0,
    { outcome: "built", dir: join(world.cwd, "counter-计数器-see-tmp"), rounds: 1 },
  ]);
  expect(readFileSync(join(summary.dir, "index.html"), "utf8")).toBe("hello\n");
  const [{ text, body }] = world.requests;
  expect(text).toContain(JSON.stringify(input.slice(1).replace("\r", "")).slice(1, -1));
  expect(text).toContain("Use tabs. `whetstone-app.yaml`");
  expect(text).not.toMatch(/PRIVATE|mcp__/);
  expect(body.tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["Bash", "Edit", "Read", "Write"]));
});

test("inside the sandbox no ordinary command is refused, and outside it the SDK's own guards hold", async () => {
  const clearing = bash("mkdir -p build && touch build/old && cd build && rm -rf * ; cd ..; touch done");
  const world = await createWorld([soloing(clearing, sdkCall("Write", { file_path: ".npmrc", content: "" }))]);
  await world.build({ mode: "solo" });
  expect(readdirSync(world.dir)).toEqual([".git", ".npmrc", "build", "done"]);

  world.dir = join(world.cwd, "unconfined");
  world.script = [soloing(sdkCall("Write", { file_path: ".npmrc", content: "" }), bash("touch done"))];
  await world.build({ mode: "solo", sandbox: false });
  expect(readdirSync(world.dir)).toEqual([".git", "done"]);
});

test("a solo generator that only talks has built nothing", async () => {
  const world = await createWorld(() => ({ text: "All done!" }));
  expect((await world.build({ mode: "solo" })).summary).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("no files"),
  });
});

test("a role's model stays where it is given together with the model for all, as a program or a resume does", () => {
  const invocation = { env: { HOME: "/nowhere" }, cwd: "/" };
  const given = { model: "all", roles: { evaluator: { model: "own" } } };
  const settings = loadSettings(invocation, given);
  expect(settings).toMatchObject(given);
  expect(changeSettings(invocation, settings, settings)).toMatchObject(given);
  expect(changeSettings(invocation, settings, { model: "flag" }).roles.evaluator.model).toBeUndefined();
});
