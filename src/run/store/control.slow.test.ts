import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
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
  soloing,
  specWith,
  testing,
  write,
} from "../../../test/support/counter.ts";
import { interrupting, outOfCredit } from "../../../test/support/interrupt.ts";
import { isolated } from "../../../test/support/namespace.ts";
import { BIN, createWorld, writeFiles } from "../../../test/support/world.ts";
import { call } from "../../demo/scenes.ts";
import { restore } from "../resume/restore.ts";
import { steer, waive } from "./control.ts";

const read = (world, name) => readFileSync(join(world.dir, name), "utf8");
const eventually = (isTrue) => expect.poll(isTrue, { timeout: 120_000 }).toBe(true);
const SOLO = ["build", "a counter", "--dir", "app", "--mode", "solo"];

test("the generator leaves money for QA, and the cap holds across resumes until it is raised", async () => {
  const dear = (turn) => ({ ...turn, usage: { input_tokens: 1, output_tokens: 150_000 } });
  const world = await createWorld([
    building(1, dear(write(counterFiles({ step: 2 }))), ...Array(9).fill(dear(bash("date +%N")))),
    testing(1, fileBug()),
    building(2, write(counterFiles()), handOver()),
    ...happyScenes,
  ]);
  const paused = await world.build({ budget: 10 });
  expect(paused.summary).toMatchObject({
    outcome: "paused",
    rounds: 1,
    criteria: { failed: 1 },
    reason: expect.stringContaining("resume --budget"),
  });
  expect(world.requestsOf("generator")).toHaveLength(3);
  expect(paused.summary.spendUsd).toBeLessThan(10);

  const asked = world.requests.length;
  expect((await world.resume()).summary).toMatchObject({ outcome: "paused", spendUsd: paused.summary.spendUsd });
  expect(world.requests).toHaveLength(asked);
  expect((await world.resume({ budget: 20 })).summary.outcome).toBe("passed");
  expect(world.requestsOf("generator").at(-1).text).toContain("ended before you handed over");
  expect((await world.cli(["status"])).stdout).toMatch(/round 1 generator \$9\.00 .*from cache/);
});

test("out of money, a run pauses on its best round, and a waiver can then end it", async () => {
  const dear = {
    ...write({ ...counterFiles(), "server.js": "half written (" }),
    usage: { input_tokens: 1, output_tokens: 450_000 },
  };
  const world = await createWorld([
    planning(call("submit_spec", specWith(STORY, STORY))),
    testing(1, saveCheck(), fileBug(countingSteps("Add", "5"), { criterion: "F1.2" })),
    building(2, dear),
    ...happyScenes,
  ]);
  const { summary } = await world.build({ budget: 10 });
  expect([summary, read(world, "server.js")]).toMatchObject([
    { outcome: "paused", rounds: 2, criteria: { passed: 1 } },
    expect.stringContaining("createServer"),
  ]);

  await waive(world.runDir(), "F1.2", "One is enough");
  const asked = world.requests.length;
  expect((await world.resume()).summary).toMatchObject({ outcome: "passed", criteria: { passed: 1, waived: 1 } });
  expect(world.requests).toHaveLength(asked);
});

test("the deadline stops even a running command, and holds across resumes until it is moved", async () => {
  const world = await createWorld([soloing(bash("touch started; sleep 600"))]);
  const until = Date.now() + 6 * 3600_000;
  const running = world.build({ mode: "solo" }, { until });
  await eventually(() => existsSync(join(world.dir, "started")));
  await world.clock.waitUntil(until, new AbortController().signal);
  expect((await running).summary).toMatchObject({
    outcome: "paused",
    reason: expect.stringContaining("deadline has passed"),
  });
  expect((await world.resume()).summary.outcome).toBe("paused");
  expect(world.requests).toHaveLength(1);
  world.script = [soloing()];
  expect((await world.resume({}, { until: until + 3600_000 })).summary.outcome).toBe("built");
});

test.each(["TERM", "HUP", "INT"])("SIG%s pauses cleanly, says how to resume, and leaves no process", async (signal) => {
  const world = await createWorld([soloing(bash("touch started; sleep 600"))]);
  const run = isolated(world, [...SOLO, "--on-end", "cat > ended.json"]);
  await eventually(() => existsSync(join(world.dir, "started")));
  run.signal(signal);
  const { exitCode, stdout, leftovers } = await run.ended;
  expect([exitCode, leftovers]).toEqual([3, []]);
  expect(stdout).toMatch(new RegExp(`PAUSED.*SIG${signal}[\\s\\S]*whetstone resume \\d`));
  expect(JSON.parse(readFileSync(join(world.cwd, "ended.json"), "utf8"))).toMatchObject({
    outcome: "paused",
    dir: world.dir,
  });
});

test("a detached run can be followed and stopped; of two resumes one runs; prune asks first and keeps the app", async () => {
  const world = await createWorld([soloing(bash("touch started; until [ -e go ]; do sleep 0.1; done"))]);
  const detached = await world.cli([...SOLO, "--detach", "--json"]);
  expect([detached.exitCode, JSON.parse(detached.stdout).outcome]).toEqual([0, "running"]);
  onTestFinished(() => world.cli(["stop"]));
  const following = world.cli(["status", "--follow"]);
  await once(following.stderr, "data");
  await eventually(() => existsSync(join(world.dir, "started")));
  expect(JSON.parse((await world.cli(["stop", "--json"])).stdout)).toMatchObject({
    outcome: "paused",
    reason: expect.stringContaining("whetstone stop"),
  });
  expect(await following).toMatchObject({ exitCode: 3, stdout: expect.stringContaining("PAUSED") });
  expect((await world.cli(["prune", "--yes"])).stdout).toBe("Deleted 0 runs.");

  const resumes = [world.cli(["resume"]), world.cli(["resume"])];
  expect(await Promise.race(resumes)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("already running"),
  });
  writeFiles(world.dir, { go: "" });
  expect((await Promise.all(resumes)).map(({ exitCode }) => exitCode).sort()).toEqual([0, 2]);

  expect(await world.cli(["prune"], { input: "" })).toMatchObject({
    stdout: "Deleted 0 runs.",
    stderr: expect.stringContaining("a counter"),
  });
  expect((await world.cli(["prune"], { input: "y\n" })).stdout).toBe("Deleted 1 run.");
  expect([readdirSync(join(world.store, "runs")), existsSync(join(world.dir, "started"))]).toEqual([[], true]);
});

test("a note in the last moments of a passing round is still built, and changes the criteria", async () => {
  const world = await createWorld();
  const scenes = [
    {
      role: "planner",
      cue: /^# The owner's notes/m,
      turns: [call("revise_spec", { add: [{ text: "A click adds two." }], drop: ["F1.1"] })],
    },
    building(2, write(counterFiles({ step: 2 })), handOver()),
    testing(2, saveCheck(countingSteps("Add", "2"), "N1.1")),
    ...happyScenes,
  ];
  world.script = interrupting(scenes, "# Round 1: journeys", () => steer(world.runDir(), "Count in twos."));
  const { summary, history } = await world.build();
  expect(summary).toMatchObject({ outcome: "passed", rounds: 2, criteria: { passed: 1, failed: 0 } });
  expect([...history.ledger.checks.values()].map(({ criterion }) => criterion)).toEqual(["N1.1"]);
  expect(world.requestsOf("generator").at(-1).text).toContain("Count in twos.");
  await expect(steer(world.runDir(), "More.")).rejects.toThrow("is over");
});

test("a waived criterion lets the run pass, and is never counted as passed", async () => {
  const world = await createWorld([planning(call("submit_spec", specWith(STORY, STORY))), ...happyScenes]);
  expect((await world.build({ rounds: 1 })).summary).toMatchObject({ outcome: "failed", criteria: { unverified: 1 } });
  await expect(waive(world.runDir(), "F9.9", "Why not")).rejects.toThrow("This run has: F1.1, F1.2");
  await waive(world.runDir(), "F1.1", "A slip");
  expect((await world.cli(["unwaive", "f1.1"])).exitCode).toBe(0);
  expect((await world.cli(["waive", "f1.2", "Not needed yet"])).exitCode).toBe(0);
  expect((await world.cli(["status"])).stdout).toContain("nothing is unmet");
  const asked = world.requests.length;
  expect((await world.resume()).summary).toMatchObject({
    outcome: "passed",
    criteria: { passed: 1, unverified: 0, waived: 1 },
  });
  expect(world.requests).toHaveLength(asked);
  expect((await world.cli(["status"])).stdout).toMatch(/Waived\n.*F1.2.*\n.*Not needed yet/);
});

test("--review-plan pauses before any building, refuses a broken edit, and builds the edited spec", async () => {
  const world = await createWorld(happyScenes);
  const { summary } = await world.build({ reviewPlan: true, rounds: 1 });
  const file = join(world.runDir(), "spec.yaml");
  expect([summary.outcome, summary.reason.includes(file), world.requestsOf("generator")]).toEqual(["paused", true, []]);

  const original = readFileSync(file, "utf8");
  writeFileSync(file, original.replace("stories:", "storys:"));
  await expect(world.resume()).rejects.toThrow(/spec.yaml:\d+.*storys/s);
  writeFileSync(file, `\uFEFF${original}      - It can count down.\n`.replaceAll("\n", "\r\n"));
  const { history } = await world.resume();
  expect(history.ledger.spec.features[0].criteria).toMatchObject([
    { source: "brief" },
    { id: "F1.2", text: "It can count down.", source: "user" },
  ]);
  expect(world.requestsOf("generator")[0].text).toContain("F1.2 It can count down.");
});

test("edits by hand during a pause are kept, told and tested, and restore loses nothing", async () => {
  const world = await createWorld(interrupting(happyScenes, "# Round 1: journeys", outOfCredit));
  expect((await world.build()).summary.outcome).toBe("paused");
  const edited = read(world, "index.html").replace("<h1>Counter", "<h1>Mine");
  writeFiles(world.dir, { "index.html": edited });
  expect((await world.resume()).summary).toMatchObject({ outcome: "passed", rounds: 2 });
  expect(world.requestsOf("generator").at(-1).text).toMatch(/changed these files by hand.*?\\n\\n- index.html\\n\\n/);
  expect(read(world, "index.html")).toBe(edited);

  writeFiles(world.dir, {
    "later.txt": "unsaved",
    ".data/app.db": "my data",
    ".gitignore": ".env",
    ".env": "my settings",
  });
  const { replaced } = await restore(world, world.runDir(), "1");
  expect([read(world, "index.html").includes("Mine"), existsSync(join(world.dir, "later.txt"))]).toEqual([
    false,
    false,
  ]);
  expect([read(world, ".data/app.db"), read(world, ".env")]).toEqual(["my data", "my settings"]);
  await restore(world, world.runDir(), replaced.slice(0, 10));
  expect([read(world, "index.html"), read(world, "later.txt")]).toEqual([edited, "unsaved"]);
  await expect(restore(world, world.runDir(), "7")).rejects.toThrow("This run has: 1, 2");
});

test("a disk that fills up pauses the run with nothing lost", async () => {
  const world = await createWorld([soloing(bash("echo work > work.txt; fallocate -l 100M big; sleep 600"))]);
  mkdirSync(world.dir);
  const script = `mount -t tmpfs -o size=260m none app; "$@" ${SOLO.map((word) => `'${word}'`).join(" ")}; echo "exit $?"
    rm app/big; read -r _; "$@" resume; cat app/work.txt`;
  const run = execa(
    "unshare",
    [
      "--map-root-user",
      "--mount",
      "--pid",
      "--mount-proc",
      "--kill-child",
      "sh",
      "-c",
      script,
      "sh",
      process.execPath,
      BIN,
    ],
    {
      cwd: world.cwd,
      env: world.env,
      extendEnv: false,
    },
  );
  for await (const line of run) {
    if (!line.startsWith("exit")) continue;
    world.script = [soloing()];
    run.stdin.end("\n");
  }
  expect((await run).stdout).toMatch(/PAUSED.*under 200 MB free[\s\S]*exit 3[\s\S]*BUILT[\s\S]*work$/);
});

test("after a sleep in which the connection died, the run reconnects", async () => {
  const world = await createWorld();
  const run = isolated(world, SOLO);
  world.script = interrupting([soloing(write({ "index.html": "awake" }))], "a counter", async (response) => {
    run.signal("STOP");
    await new Promise((resolve) => setTimeout(resolve, 500));
    response.destroy();
    run.signal("CONT");
    return "answered";
  });
  expect((await run.ended).exitCode).toBe(0);
  expect([read(world, "index.html"), world.events("waiting").length]).toEqual(["awake\n", 1]);
});
