import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import which from "which";
import { createWorld, writeFiles } from "../../../test/support/world.ts";
import { Settings } from "../../domain/settings/settings.ts";
import { applyEvent, beginHistory } from "../../domain/state/history.ts";
import { requireOwnFolder } from "./reused-folder.ts";

test("a run killed before it marked its new repository keeps the folder, unless someone else's files are there", async () => {
  const { root, dir, env, cwd } = await createWorld();
  const history = beginHistory({ type: "run-started", at: 0, id: "run", dir, settings: Settings.parse({}) });
  applyEvent(history, { type: "writing-started", at: 1 });
  await execa("git", ["init", "-q", dir], { env, extendEnv: false });
  const check = () => requireOwnFolder({ env, cwd }, which.sync("git"), join(root, "run"), history);
  await expect(check()).resolves.toBeUndefined();

  writeFiles(dir, { "thesis.md": "Mine." });
  await expect(check()).rejects.toThrow("not this run's app");
});
