import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { createWorld, writeFiles } from "../../test/support/world.ts";
import { Settings } from "../domain/settings/settings.ts";
import { Mask } from "../domain/util/secrets.ts";
import { requireSandbox } from "../run/preflight/machine.ts";
import { maskHistory } from "./masked-history.ts";

const SECRET = "Contraseña-2027!";

test("a secret leaves the run's commits, while the user's commits and every file stay as they were", async () => {
  const world = await createWorld();
  const git = async (...args) =>
    (await execa("git", args, { cwd: world.dir, env: world.env, extendEnv: false })).stdout;
  async function commit(email, files) {
    writeFiles(world.dir, files);
    await git("add", "-A");
    await git("-c", "user.name=A", "-c", `user.email=${email}`, "commit", "-m", "Work");
    return git("rev-parse", "HEAD");
  }
  const picture = Buffer.from("\xff\0\ndata 3\n\xfe", "latin1");
  writeFiles(world.dir, { "app.js": "1" });
  await git("init", "-b", "main");
  await commit("whetstone@localhost", {});
  await commit("ann@example.com", { "mine.txt": SECRET });
  const clean = await commit("whetstone@localhost", { "app.js": "2", "logo.png": picture });
  await commit("whetstone@localhost", { "debug.log": `key ${SECRET}` });
  await commit("whetstone@localhost", { "app.js": "3" });

  const sandbox = await requireSandbox(world, Settings.parse({}));
  await maskHistory(sandbox, world.dir, join(world.root, "scratch"), new Mask({ PASSWORD: SECRET }));

  expect([await git("rev-parse", "HEAD~2"), await git("show", "HEAD:mine.txt")]).toEqual([clean, SECRET]);
  expect([await git("show", "HEAD~1:debug.log"), await git("show", "HEAD:app.js")]).toEqual(["key [PASSWORD]", "3"]);
  expect([await git("status", "--short"), readFileSync(join(world.dir, "debug.log"), "utf8")]).toEqual([
    " M debug.log",
    `key ${SECRET}`,
  ]);
});
