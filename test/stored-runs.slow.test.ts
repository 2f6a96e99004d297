import { join } from "node:path";
import { expect, test } from "vitest";
import { linkPackages, playwrightTest } from "./support/delivered-app.ts";
import { twoRounds, unpackRun } from "./support/stored-runs.ts";
import { createWorld } from "./support/world.ts";

async function suiteOf(world) {
  const folder = join(world.dir, "e2e");
  linkPackages(folder, world.cwd);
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
  expect(await suiteOf(world)).toEqual(PASSING);
});

test("the checks of the app that 0.1.0 delivered still replay", async () => {
  const world = await createWorld();
  unpackRun(world, "finished");
  const { exitCode, stdout, stderr } = await world.cli(["check", ".", "e2e/checks", "--json"], { cwd: world.dir });
  expect(exitCode, stdout + stderr).toBe(0);
  expect(JSON.parse(stdout).checks.map(({ title, status }) => [title, status])).toEqual(PASSING);
});
