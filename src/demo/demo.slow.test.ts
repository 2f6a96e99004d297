import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../test/support/world.ts";

async function demo(name) {
  const world = await createWorld([], { ANTHROPIC_API_KEY: undefined });
  const { exitCode, stdout, stderr } = await world.cli(["demo", name, "--dir", "app", "--json"]);
  expect([exitCode, world.requests], stderr).toEqual([0, []]);
  return { world, stderr, summary: JSON.parse(stdout) };
}

test("demo sprints shows a rejected contract and a caught regression", async () => {
  const { summary, stderr } = await demo("sprints");
  expect(summary).toMatchObject({ outcome: "passed", rounds: 3, criteria: { passed: 6, failed: 0, unverified: 0 } });
  expect(stderr).toMatch(/rejects the contract[\s\S]*Regression: "A duplicate title is refused"/);
});

test("demo features gives each feature to a fresh coder, with a handoff", async () => {
  const { summary, world } = await demo("features");
  expect(summary).toMatchObject({ outcome: "passed", rounds: 2, criteria: { passed: 3 } });
  const coders = world.events("conversation-started").filter(({ role }) => role === "generator");
  expect(coders.map(({ name }) => name)).toEqual(["initialize", "feature-1/generator", "feature-2/generator"]);
  expect(world.events("handoff-written").at(-1).markdown).toContain("Stamps are not saved yet");
  expect(readFileSync(join(world.runDir(), "exchange/features.md"), "utf8")).toMatch(/\[x\] F1.2[\s\S]*\[ \] F1.3/);
});

test("demo parallel shows a resolved conflict, and a bug that goes back to its builder", async () => {
  const { summary, stderr, world } = await demo("parallel");
  expect(summary).toMatchObject({ outcome: "passed", rounds: 2, criteria: { passed: 3 } });
  expect(stderr).toMatch(
    /Builder 3 takes Stamping[\s\S]*conflicts to resolve in server.mjs[\s\S]*Builder 3 takes repairs/,
  );
  expect(readFileSync(join(world.dir, "server.mjs"), "utf8")).not.toMatch(/goes here|<<<<<<</);
});

test("demo design pivots, delivers an iteration that is not the last, and can restore any other", async () => {
  const { summary, world, stderr } = await demo("design");
  const draft = (round) => readFileSync(join(import.meta.dirname, `../../demo/design/${round}.html`), "utf8");
  const page = () => readFileSync(join(world.dir, "index.html"), "utf8");
  expect(summary).toMatchObject({ outcome: "passed", rounds: 5 });
  expect(stderr).toContain("Iteration 3 will pivot");
  expect(page()).toBe(draft(4));
  const pairs = world.events("compared").map(({ first, second }) => `${first}${second}`);
  expect(pairs).toEqual(["12", "21", "23", "32", "34", "43", "45", "54"]);
  expect(existsSync(join(world.runDir(), "exchange/round-2/the-whole-page-at-phone-width.jpg"))).toBe(true);

  const restored = await world.cli(["restore", "2", "--json"]);
  expect(JSON.parse(restored.stdout)).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("Iteration 2 was restored"),
  });
  expect(page()).toBe(draft(2));
});
