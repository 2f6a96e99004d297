import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { BIN } from "./world.ts";

const SUPERVISOR = join(import.meta.dirname, "../../scripts/supervise.sh");

/** Runs the command line inside a pid namespace of its own, where nothing else can be signalled or miscounted. */
export function isolated(world, args) {
  const jail = "--map-current-user --pid --mount-proc --kill-child".split(" ");
  const child = execa("unshare", [...jail, "bash", SUPERVISOR, process.execPath, BIN, ...args], {
    cwd: world.cwd,
    env: world.env,
    extendEnv: false,
    reject: false,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  return {
    signal: (name) => child.stdin.write(`${name}\n`),
    ended: child.then(({ exitCode, stdout, stderr, stdio }) => ({
      exitCode,
      stdout,
      stderr,
      leftovers: stdio[3].split(" ").filter(Boolean),
    })),
  };
}
