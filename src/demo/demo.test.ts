import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { createWorld, toolResults } from "../../test/support/world.ts";
import { readingListScenes } from "./reading-list-scenes.ts";

test("the demo needs no key, catches a real bug, repairs it, and leaves an app that starts by itself", async () => {
  const world = await createWorld([], { ANTHROPIC_API_KEY: undefined });
  const { exitCode, stdout, stderr } = await world.cli(["demo", "--dir", "my app", "--json"]);
  const dir = join(world.cwd, "my app");
  expect(JSON.parse(stdout)).toEqual({
    run: expect.any(String),
    dir,
    outcome: "passed",
    reason: expect.any(String),
    rounds: 2,
    spendUsd: expect.any(Number),
    criteria: { passed: 3, failed: 0, unverified: 0, waived: 0 },
  });
  expect([exitCode, world.requests]).toEqual([0, []]);
  expect(stderr).toMatch(/The model is scripted[\s\S]*The cap is \$50.00[\s\S]*Round 1 tested: 2 of 3/);
  expect(stderr).not.toContain("\u001b");

  expect((await world.cli(["status"])).stdout).toMatch(/PASSED[\s\S]*✓ F1.3[\s\S]*cd 'my app' && node start.mjs/);
  expect(JSON.parse((await world.cli(["status", "--json"], { cwd: dir })).stdout)).toEqual(JSON.parse(stdout));
  expect(JSON.parse((await world.cli(["list", "--json"])).stdout)).toEqual({ runs: [JSON.parse(stdout)] });
  expect(readFileSync(join(dir, "README.md"), "utf8")).toContain("node start.mjs");
  expect((await execa("git", ["status", "--short"], { cwd: dir, env: world.env, extendEnv: false })).stdout).toBe("");
  expect((await world.cli(["check", dir, join(dir, "e2e/checks")])).stdout).toContain("3 of 3 checks passed");

  const app = execa(process.execPath, ["start.mjs"], {
    cwd: dir,
    env: { PATH: world.env.PATH },
    extendEnv: false,
    reject: false,
  });
  onTestFinished(() => void app.kill());
  const [printed] = await Promise.race([once(app.stdout, "data"), once(app.stderr, "data")]);
  const url = /Open (\S+)/.exec(printed)?.[1];
  expect(url, String(printed)).toBeDefined();
  expect(await (await fetch(`${url}/books`)).text()).toContain("Middlemarch");
});

test("with the scripted repair taken away, the demo fails", async () => {
  const withoutEdits = ({ turns, ...scene }) => ({
    ...scene,
    turns: turns.filter(({ calls }) => calls[0].name !== "Edit"),
  });
  const world = await createWorld(readingListScenes().map(withoutEdits));
  const { summary, history } = await world.build({ rounds: 2 });
  expect(summary).toMatchObject({ outcome: "failed", rounds: 2, criteria: { passed: 2, failed: 1 } });

  // The evaluator was told what its action did, and round 2 still knows which experiments the check survived.
  const replies = world.requestsOf("evaluator").flatMap(toolResults).join("\n");
  expect(replies).toMatch(/F1.1: passed, kept as C\d\s+Step 2: requests: POST \/books 20\d/);
  const { id } = [...history.ledger.checks.values()].find(({ criterion }) => criterion === "F1.1");
  const { results } = [...history.ledger.evidence.values()].at(-1);
  expect(results.get(id).survived).toEqual(["control", "dropped-write"]);
});
