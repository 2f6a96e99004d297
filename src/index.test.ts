import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../test/support/world.ts";
import { build, resume, UsageError } from "./index.ts";

test.each([
  [{ settings: { thresholds: { design: 11 } } }, /thresholds.design/],
  [{ settings: { budgte: 5 } }, /budgte/],
  [{ budget: 5 }, /"budget" is not an option.*settings/],
  [{ settings: { mode: "qa" } }, /no mode "qa"/],
  [{ settings: { mode: "own:mine" } }, /no mode "own:mine"/],
  [{ mode: "sprints" }, /settings.mode/],
  [{ until: new Date(0) }, /in the future/],
  [{ config: "nowhere.yaml" }, /work\/nowhere.yaml does not exist/],
  [{ settings: { assets: "brand" } }, /work\/brand, which is not a folder/],
])("build refuses %j, and creates and spends nothing", async (options, message) => {
  const { env, cwd, root, requests } = await createWorld();
  const error = await build("a counter", { env, cwd, ...options }).catch((thrown) => thrown);
  expect([error instanceof UsageError, error.message]).toEqual([true, expect.stringMatching(message)]);
  expect([readdirSync(root), readdirSync(join(root, "work")), requests]).toEqual([["home", "work"], [], []]);
});

test("a signal that has aborted starts nothing, and an unknown run is not resumed", async () => {
  const { env, cwd, root } = await createWorld();
  await expect(build("a counter", { env, cwd, signal: AbortSignal.abort("late") })).rejects.toBe("late");
  await expect(resume("nothing", { env, cwd })).rejects.toThrow('No run is named "nothing"');
  expect(readdirSync(root)).toEqual(["home", "work"]);
});
