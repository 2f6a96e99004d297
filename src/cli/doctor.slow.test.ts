import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { createWorld, writeFiles } from "../../test/support/world.ts";

const doctor = async (world, ...flags) => {
  const { exitCode, stdout } = await world.cli(["doctor", "--json", ...flags]);
  return { exitCode, checks: JSON.parse(stdout).checks };
};

test("doctor starts an agent, an install and an app for nothing, and leaves nothing behind", async () => {
  const world = await createWorld();
  writeFiles(world.cwd, { "mine.yaml": "stack: none\nonEnd: touch ended\nmode: solo" });
  const { exitCode, checks } = await doctor(world, "--config", "mine.yaml");
  expect(checks.slice(-3)).toEqual([
    { name: "an agent starts, and runs a command", ok: true },
    { name: "an agent installs a package", ok: true },
    { name: "the static stack installs, starts and opens in the browser", ok: true },
  ]);
  expect([exitCode, world.requests, readdirSync(world.store), readdirSync(world.cwd)]).toEqual([
    0,
    [],
    [],
    ["mine.yaml"],
  ]);
});

test("doctor names a registry that does not serve packages, with no key set", async () => {
  const world = await createWorld();
  // The scripted model's server answers 400 to all that is not a message.
  Object.assign(world.env, { npm_config_registry: world.env.ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY: "" });
  const { exitCode, checks } = await doctor(world);
  expect([exitCode, checks.at(-2).ok]).toEqual([2, true]);
  expect(checks.at(-1)).toEqual({
    name: "an agent installs a package",
    ok: false,
    problem: expect.stringContaining("E400"),
  });
});
