import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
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
  soloing,
  specWith,
  testing,
  write,
} from "../../test/support/counter.ts";
import { interrupting, outOfCredit } from "../../test/support/interrupt.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";
import { call } from "../demo/scenes.ts";
import { restore } from "../run/resume/restore.ts";
import { filesUnder } from "./files.ts";

const read = (world, name) => readFileSync(join(world.dir, name), "utf8");
const contentsOf = (folder) =>
  Object.fromEntries(
    filesUnder(folder)
      .filter((file) => !file.startsWith(".git/"))
      .map((file) => [file, readFileSync(join(folder, file), "hex")]),
  );
const BROKEN = counterFiles({ step: 7 })["index.html"];

test("a page broken during QA is kept, not committed and not passed, and the next round tests it", async () => {
  const scenes = [
    building(1, write(counterFiles()), bash("git add -A; git commit -qm one"), handOver()),
    ...happyScenes,
  ];
  const edit = () => writeFiles(world.dir, { "index.html": BROKEN, ".index.html.swp": "" });
  const world = await createWorld(interrupting(scenes, "# Round 1: journeys", edit));
  writeFiles(world.cwd, { "whetstone.yaml": "sweepSeconds: 0" });
  const { exitCode, stdout } = await world.cli("build counter --dir app --stack none --rounds 1".split(" "));
  const shown = /FAILED .*have not been tested.*Changed by you, and not tested\n {2}\? index.html\n/s;
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(shown)]);
  expect((await world.cli(["status"])).stdout).toMatch(shown);
  await world.cli(["report", "--out", "report.md"]);
  expect(readFileSync(join(world.cwd, "report.md"), "utf8")).toMatch(/failed.*not tested.*index\\?.html/is);
  expect(read(world, "index.html")).toBe(BROKEN);
  expect((await execa("git", ["show", "HEAD:index.html"], { cwd: world.dir })).stdout).not.toContain("+7");

  const { summary, history } = await world.resume({ rounds: 2 });
  expect([summary, history.ledger.handEdits]).toMatchObject([{ outcome: "failed", criteria: { failed: 1 } }, []]);
  expect(read(world, "index.html")).toBe(BROKEN);
});

test("the best round is put back around a file saved during the last QA, and what it replaced comes back whole", async () => {
  const scenes = [
    planning(call("submit_spec", specWith(STORY, STORY))),
    testing(1, saveCheck(), fileBug(countingSteps("Add", "5"), { criterion: "F1.2" })),
    building(2, write({ ...counterFiles({ step: 7 }), "later.js": "round two" }), handOver()),
    testing(2),
    ...happyScenes,
  ];
  const world = await createWorld();
  const save = (event) =>
    event.type === "built" && event.round === 2 && writeFiles(world.dir, { "ideas/notes.txt": "mine" });
  world.script = scenes;
  const { summary } = await world.build({ rounds: 2 }, { onEvent: save });
  expect(summary).toMatchObject({
    outcome: "failed",
    reason: expect.stringMatching(/round 1, the best.*not been tested/),
  });
  expect([read(world, "ideas/notes.txt"), existsSync(join(world.dir, "later.js"))]).toEqual(["mine", false]);

  const listed = (await world.cli(["status"])).stdout.match(
    /whetstone (restore \w+ \S+)\n.*on round 2: index.html, later.js/,
  );
  await world.cli(listed[1].split(" "));
  expect(["ideas/notes.txt", "later.js"].map((name) => read(world, name))).toEqual(["mine", "round two\n"]);
});

test("undoing a restore brings back every byte and claims no pass, and a folder that was reused is left alone", async () => {
  const key = "AIzaSyD0123456789abcdefghij";
  const world = await createWorld(happyScenes);
  writeFiles(world.cwd, { "app.env": `MAPS_KEY=${key}` });
  expect((await world.build({ appEnv: join(world.cwd, "app.env") })).summary.outcome).toBe("passed");
  writeFiles(world.dir, {
    "config.js": `key = "${key}"\r\n`,
    "index.html": BROKEN,
    "README.md": "Mine.",
    "start.mjs": `${read(world, "start.mjs")}// mine\n`,
    "e2e/tests/mine.spec.js": "mine",
  });
  const edited = contentsOf(world.dir);
  const { replaced, summary } = await restore(world, world.runDir(), "1");
  expect([summary.outcome, existsSync(join(world.dir, "config.js"))]).toEqual(["passed", false]);
  const undone = await restore(world, world.runDir(), replaced.slice(0, 10));
  expect(contentsOf(world.dir)).toEqual(edited);
  expect(undone.summary).toMatchObject({ outcome: "failed", reason: expect.stringContaining("not been tested") });
  expect((await restore(world, world.runDir(), "1")).summary.outcome).toBe("passed");
  expect((await world.cli(["status"])).stdout).toContain(`whetstone restore ${replaced.slice(0, 10)}`);
  expect(await world.cli(["prune", "--yes"])).toMatchObject({
    stdout: "Deleted 0 runs.",
    stderr: expect.stringContaining("set aside"),
  });

  renameSync(world.dir, join(world.cwd, "old"));
  writeFiles(world.dir, { "index.html": "My thesis", "README.md": "Chapter one", "figure.svg": "" });
  const thesis = contentsOf(world.dir);
  await expect(restore(world, world.runDir(), "1")).rejects.toThrow("files that are not this run's app");
  expect(contentsOf(world.dir)).toEqual(thesis);
  rmSync(world.dir, { recursive: true });
  await restore(world, world.runDir(), "1");
  expect(read(world, "server.js")).toContain("createServer");
  await restore(world, world.runDir(), replaced);
  expect(contentsOf(world.dir)).toEqual(edited);
});

test("a second build is refused a folder in which the first still plans, and takes it only for good once that has paused", async () => {
  const world = await createWorld();
  const second = () =>
    world.cli(["build", "a counter", "--mode", "solo", "--dir", "app"], {
      env: { WHETSTONE_HOME: join(world.root, "other"), TMPDIR: world.home },
    });
  let refused = {};
  world.script = interrupting([soloing(write({ "index.html": "the second" }))], "# Plan", async (response) => {
    refused = await second();
    return outOfCredit(response);
  });
  expect((await world.build()).summary.outcome).toBe("paused");
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("Another run is at work") });

  expect((await second()).exitCode).toBe(0);
  const asked = world.requests.length;
  await expect(world.resume()).rejects.toThrow("the app of another run");
  expect([read(world, "index.html"), world.requests.length]).toEqual(["the second\n", asked]);
});
