import { execa } from "execa";
import { expect, test } from "vitest";
import { createWorld, writeFiles } from "../test/support/world.ts";
import { keptFlag } from "./kept-flag.mjs";

test.each([
  [["study", "--dry-run"], "--dry-run"],
  [["build", "--budget=5"], "--budget"],
  [["ui", "--no-open"], "--no-open"],
  [["--", "study", "--dry-run", "--budget=5"], undefined],
])("of npm start %j, npm keeps %s", async (args, kept) => {
  const { env, cwd } = await createWorld();
  writeFiles(cwd, {
    "package.json": JSON.stringify({ scripts: { start: "node env.js" } }),
    "env.js": "console.log(JSON.stringify(process.env))",
  });
  const { stdout } = await execa("npm", ["start", "--silent", "--no-update-notifier", ...args], {
    env,
    cwd,
    extendEnv: false,
  });
  expect(keptFlag(["--dry-run", "--budget", "--no-open"], JSON.parse(stdout))).toBe(kept);
});
