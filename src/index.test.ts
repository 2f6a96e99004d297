import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, writeFiles } from "../test/support/world.ts";
import { build, check, qa, resume, sweep, UsageError } from "./index.ts";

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

test.each([
  [(here) => sweep("nowhere", here), /nowhere is not a folder/],
  [(here) => sweep({ url: "site" }, here), /Give the app first/],
  [(here) => sweep("site", { ...here, seconds: 5 }), /"seconds" is not an option/],
  [(here) => sweep("site", { ...here, out: ["site/index.html"] }), /would overwrite/],
  [(here) => check("site", "nothing.yaml", here), /work\/nothing.yaml: no such file/],
  [(here) => check("site", here), /paths of the checks/],
  [(here) => qa("site", [], here), /holds no criteria/],
  [(here) => qa("site", "list.txt", here), /work\/list.txt does not exist/],
  [(here) => qa("site", ["It counts."], { ...here, dir: "app" }), /"dir" is not an option/],
])("qa, check and sweep refuse wrong input before any work: %#", async (attempt, message) => {
  const { env, cwd, root } = await createWorld();
  writeFiles(cwd, { "site/index.html": "<h1>Shop</h1>" });
  const error = await attempt({ env, cwd }).catch((thrown) => thrown);
  expect([error instanceof UsageError, error.message]).toEqual([true, expect.stringMatching(message)]);
  expect(readdirSync(root)).toEqual(["home", "work"]);
});
