import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { finish, openSandbox } from "../../src/sandbox/sandbox.ts";
import { temporaryFolder } from "./world.ts";

/** A user's home and a folder to work in, and a way to run a script in the sandbox that such a user would get. */
export function sandboxedUser() {
  const root = temporaryFolder();
  const [home, work] = ["home", "work"].map((name) => join(root, name));
  for (const folder of [home, work]) mkdirSync(folder);
  async function start(script, { path = [], env = {}, access = {}, ...options } = {}) {
    const userEnvironment = { HOME: home, PATH: [...path, process.env.PATH].join(":"), ...env };
    const sandbox = await openSandbox({ enabled: true, userEnvironment, secret: [], ...options });
    const starter = await sandbox.confine({ home: join(root, "own"), writable: [work], ...access });
    return starter(["bash", "-c", script], { cwd: work });
  }
  return { root, home, work, start, run: async (script, options) => finish(await start(script, options), 120) };
}

/** A command that holds this many megabytes for half a minute. */
export const hold = (megabytes) => `perl -e '$held = "x"; $held x= ${megabytes} * 2**20; sleep 30'`;
