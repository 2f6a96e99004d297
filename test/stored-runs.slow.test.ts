import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { call } from "../src/demo/scenes.ts";
import { GIT_IDENTITY } from "../src/workspace/app-git.ts";
import {
  building,
  counterFiles,
  countingSteps,
  handOver,
  happyScenes,
  planning,
  STORY,
  specWith,
  testing,
  write,
} from "./support/counter.ts";
import { linkPackages, playwrightTest } from "./support/delivered-app.ts";
import { twoRounds, unpackRun } from "./support/stored-runs.ts";
import { createWorld, writeFiles } from "./support/world.ts";

async function suiteOf(world) {
  const folder = join(world.dir, "e2e");
  const results = await playwrightTest(folder, { home: world.home, flags: ["--workers=1"], packages: world.cwd });
  return results.map(({ title, status, error }) => [title, error?.message ?? status]);
}

const PASSING = [
  ["A click adds one", "passed"],
  ["The heading", "passed"],
];

test("the run that 0.1.0 paused goes on in the generator's conversation, and passes", async () => {
  const world = await createWorld(twoRounds);
  const { status } = unpackRun(world, "paused");
  const before = world.events();

  const { exitCode, stdout, stderr } = await world.cli(["resume", "--json"]);

  expect(exitCode, stdout + stderr).toBe(0);
  const summary = JSON.parse(stdout);
  expect(summary).toMatchObject({ run: status.run, outcome: "passed", rounds: 2, criteria: { passed: 3, failed: 0 } });
  expect(world.events().slice(0, before.length)).toEqual(before);
  const added = world.events().slice(before.length);
  const spent = added.reduce((sum, event) => sum + (event.type === "spent" ? event.usd : 0), 0);
  expect(summary.spendUsd).toBeCloseTo(status.spendUsd + spent, 5);
  expect(added.filter(({ type, key }) => type === "edited-by-hand" || /^(plan|round-1)/.test(key))).toEqual([]);
  expect(world.requestsOf("generator")[0].text).toContain("# Round 1:");
  linkPackages(join(world.dir, "e2e"), world.cwd);
  expect(await suiteOf(world)).toEqual(PASSING);
});

test("the checks of the app that 0.1.0 delivered still replay", async () => {
  const world = await createWorld();
  unpackRun(world, "finished");
  const { exitCode, stdout, stderr } = await world.cli(["check", ".", "e2e/checks", "--json"], { cwd: world.dir });
  expect(exitCode, stdout + stderr).toBe(0);
  expect(JSON.parse(stdout).checks.map(({ title, status }) => [title, status])).toEqual(PASSING);
});

const OWN_TEST = `import { expect, plus, test } from "../support/index.js";

test("My own", async ({ page, app }) => {
  await app.restart();
  await page.goto("/");
  const before = await page.locator("#n").read();
  await page.getByRole("button", { name: "Add" }).click();
  await expect(page.locator("#n")).toHaveText(plus(before, 1));
});
`;

test("a follow-up on the app that 0.1.0 delivered leaves a working suite, with its owner's test and config", async () => {
  const page = `${counterFiles()["index.html"]}<button onclick="n.textContent=0">Reset</button>`;
  const resetting = [{ ...countingSteps()[0], proves: false }, ...countingSteps("Reset", "0")];
  const world = await createWorld([
    planning(call("submit_spec", specWith({ ...STORY, text: "Reset goes back to zero." }))),
    building(1, write({ "index.html": page }), handOver()),
    testing(1, call("save_checks", { checks: [{ criterion: "F1.1", title: "Reset", steps: resetting }] })),
    ...happyScenes,
  ]);
  unpackRun(world, "finished");
  const folder = join(world.dir, "e2e");
  const git = (...args) =>
    execa("git", args, { cwd: world.dir, env: { ...world.env, ...GIT_IDENTITY }, extendEnv: false });
  const config = readFileSync(join(folder, "playwright.config.js"), "utf8").replace('"list"', '"dot"');
  writeFiles(folder, { "tests/own.spec.js": OWN_TEST, "playwright.config.js": config });
  await git("add", "-A");
  await git("commit", "-m", "Add a test of my own");
  // The owner installed these before the follow-up, and does not install again.
  linkPackages(folder, world.cwd);

  const { summary, history } = await world.build({ rounds: 1 }, { brief: "add a reset" });

  expect(summary, summary.reason).toMatchObject({ outcome: "passed" });
  await git("merge", history.branch);
  expect(await suiteOf(world)).toEqual([...PASSING, ["My own", "passed"], ["Reset", "passed"]]);
});
