import { existsSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import {
  bash,
  building,
  counterFiles,
  fileBug,
  handOver,
  happyScenes,
  soloing,
  testing,
  write,
} from "../../test/support/counter.ts";
import { interrupting } from "../../test/support/interrupt.ts";
import { isolated } from "../../test/support/namespace.ts";
import { createWorld, filesHolding, toolResults, writeFiles } from "../../test/support/world.ts";
import { call } from "../demo/scenes.ts";
import { Checkpoints } from "./checkpoints.ts";

const REAL = "patient-record-of-a-real-person";
const holding = (...names) => Object.fromEntries(names.map((name) => [name, `${REAL} in ${name}`]));
const eventually = (isTrue) => expect.poll(isTrue, { timeout: 120_000 }).toBe(true);
const READ_ALL = "grep -rh patient-record . 2>/dev/null; cat .data/* .env.local";
const WRECK =
  "mv api moved; mv .data gone; echo x > .env; git clean -fdx; rm -rf .data uploads ./*.sqlite* mine gone moved";

function expectUnseenAndWhole(world, data) {
  expect(world.requests.flatMap(({ text }) => text.match(`${REAL}.{0,30}`)?.[0] ?? [])).toEqual([]);
  const now = Object.keys(data).map((name) => [name, readFileSync(join(world.dir, name), "utf8")]);
  expect(Object.fromEntries(now)).toEqual(data);
}

test("what the user's own running of the app left is hidden from the generator, its app and QA, and stays whole", async () => {
  const code = { ".gitignore": ".env\nuploads/\napi/*.json\ndist/", "api/routes.js": "", "sample.db": "sample rows" };
  const snooping = `require("child_process").spawnSync("sh", ["-c", "${READ_ALL}"], { stdio: "inherit" });`;
  const server = `${snooping}\n${counterFiles()["server.js"]}`;
  const world = await createWorld([
    building(1, write({ ...counterFiles({ step: 2 }), ...code }), bash("git add -A; git commit -qm one"), handOver()),
    testing(1, fileBug()),
    building(
      2,
      write({ ...counterFiles(), "server.js": server }),
      bash(`${READ_ALL}; cat sample.db; rm -r dist && echo dist is gone`),
      call("app", { action: "start" }),
      call("app", { action: "logs" }),
      bash(WRECK),
      handOver(),
    ),
    ...happyScenes,
  ]);
  // The journal masks this setting's value, which is also the name of a file to hide.
  writeFiles(world.cwd, { "app.env": "DB_FILE=api/patients_2027.json", "shared.env": REAL });
  expect((await world.build({ rounds: 1, appEnv: join(world.cwd, "app.env") })).summary.outcome).toBe("failed");
  expect(existsSync(join(world.dir, ".data"))).toBe(false);

  const data = {
    ...holding(
      ".data/app.db",
      ".env",
      "uploads/a/scan.pdf",
      "api/patients_2027.json",
      "clinic.sqlite",
      "clinic.sqlite-wal",
      "sample.db",
      "mine/rows",
    ),
    "mine/.gitignore": "*\n",
  };
  writeFiles(world.dir, { ...data, "dist/app.js": "built" });
  symlinkSync("../shared.env", join(world.dir, ".env.local"));
  const asked = world.requests.length;
  await expect(world.resume({ rounds: 2, sandbox: false })).rejects.toThrow(
    /holds data of yours \(.data, .env.*no sandbox/,
  );
  expect(world.requests).toHaveLength(asked);

  const { summary, history } = await world.resume({ rounds: 2, sandbox: true });
  expect(summary).toMatchObject({ outcome: "passed", rounds: 2 });
  expectUnseenAndWhole(world, data);
  expect(readlinkSync(join(world.dir, ".env.local"))).toBe("../shared.env");
  expect(toolResults(world.requestsOf("generator").at(-1)).join()).toMatch(/sample rows\s+dist is gone.*Running/s);
  expect(world.requestsOf("generator").at(-1).text).toContain("hold their real data");
  const evaluated = join(world.root, "evaluated");
  await Checkpoints.existing(which.sync("git"), join(world.runDir(), "checkpoints")).extract(
    history.ledger.rounds[1].checkpoint,
    evaluated,
  );
  expect(filesHolding(evaluated, REAL)).toEqual([]);

  expect((await world.cli(["restore", "1"])).stdout).toMatch(/Your data, which no role is shown\n.*\.data, .*uploads/);
  expectUnseenAndWhole(world, data);
});

test("data that the user's app makes or replaces while the generator works is hidden too, and after kill -9", async () => {
  const waitFor = (name) => bash(`touch at-${name}; until [ -e ${name} ]; do sleep 0.05; done`);
  const world = await createWorld([
    soloing(
      write({ ".gitignore": "store/" }),
      bash("git add .gitignore"),
      waitFor("one"),
      bash(READ_ALL),
      waitFor("two"),
    ),
  ]);
  const reached = (name) => eventually(() => existsSync(join(world.dir, `at-${name}`)));
  const run = isolated(world, ["build", "a counter", "--dir", "app", "--mode", "solo"]);
  await reached("one");
  writeFiles(world.dir, { ...holding(".data/app.db"), one: "" });
  await reached("two");

  world.script = () =>
    bash(`touch at-three; until [ -e three ]; do sleep 0.05; done; ${READ_ALL}; ${WRECK}; touch at-four; sleep 600`);
  rmSync(join(world.dir, ".data"), { recursive: true });
  const data = { "mine/.gitignore": "*\n", ...holding(".data/new.db", "mine/rows") };
  writeFiles(world.dir, data);
  await reached("three");
  writeFiles(world.dir, { three: "" });
  await reached("four");
  run.signal("KILL");
  await run.ended;
  expectUnseenAndWhole(world, data);

  const later = holding("store/rows", "clinic.sqlite");
  writeFiles(world.dir, later);
  world.script = [soloing(bash(READ_ALL), bash(WRECK), write({ "index.html": "done" }))];
  expect((await world.resume()).summary.outcome).toBe("built");
  expectUnseenAndWhole(world, { ...data, ...later });
});

test("an ignored file that appears during QA is the user's, and one that the generator made stays the generator's", async () => {
  const data = holding("store/rows");
  const scenes = [
    building(
      1,
      write({ ...counterFiles({ step: 2 }), ".gitignore": "store/\n*.tmp", "own.tmp": "my scratch" }),
      handOver(),
    ),
    testing(1, fileBug()),
    building(2, bash(`${READ_ALL}; cat own.tmp; git clean -fdx`), write(counterFiles()), handOver()),
    ...happyScenes,
  ];
  const world = await createWorld(interrupting(scenes, "# Round 1: test", () => writeFiles(world.dir, data)));
  expect((await world.build()).summary).toMatchObject({ outcome: "passed", rounds: 2 });
  expectUnseenAndWhole(world, data);
  expect(toolResults(world.requestsOf("generator").at(-1)).join()).toMatch(/my scratch.*Removing own.tmp/s);
});
