import { spawn } from "node:child_process";
import { statfsSync } from "node:fs";
import type { Clock } from "../domain/ports/clock.ts";
import { workspaceOf } from "../domain/state/history.ts";
import { DEADLINE_PASSED } from "../domain/state/limits.ts";
import { Paused } from "../domain/util/errors.ts";
import type { Journal } from "../journal/journal.ts";
import { showLife } from "../journal/lock.ts";
import { searchPath } from "../sandbox/environment.ts";
import { takeMessages } from "./store/inbox.ts";

const LOOK_EVERY_MS = 100;
const LEAST_FREE_BYTES = 200_000_000;

export function whyNoRoom(folders: string[]): string | undefined {
  const full = folders.find((folder) => {
    try {
      const { bavail, bsize } = statfsSync(folder);
      return bavail * bsize < LEAST_FREE_BYTES;
    } catch {
      return false;
    }
  });
  return full && `The disk that holds ${full} has under ${LEAST_FREE_BYTES / 1e6} MB free. Make room, then resume.`;
}

/** Watches for what must interrupt a run whatever it is doing: messages, the deadline and the disk. */
export function watchRun(runDir: string, journal: Journal, clock: Clock, halt: (reason: unknown) => void): () => void {
  const look = (): void => {
    try {
      const { deadline = Number.POSITIVE_INFINITY, start } = journal.history;
      showLife(runDir);
      if (takeMessages(runDir, journal).stop) throw new Paused("It was stopped by `whetstone stop`.");
      if (clock.now() >= deadline) throw new Paused(DEADLINE_PASSED);
      const noRoom = whyNoRoom(start.target ? [runDir] : [runDir, workspaceOf(journal.history)]);
      if (noRoom) throw new Paused(noRoom);
    } catch (error) {
      halt(error);
    }
  };
  look();
  const timer = setInterval(look, LOOK_EVERY_MS);
  return () => clearInterval(timer);
}

/** Holds off idle sleep where the platform has a way. `cat` ends when its pipe closes, however the harness ends. */
export function keepAwake(env: NodeJS.ProcessEnv): () => void {
  const [program, ...args] =
    process.platform === "darwin"
      ? ["caffeinate", "-i", "cat"]
      : ["systemd-inhibit", "--what=idle:sleep", "--who=Whetstone", "--why=A run is under way", "cat"];
  const child = spawn(program, args, { env: { PATH: searchPath(env).join(":") }, stdio: ["pipe", "ignore", "ignore"] });
  child.on("error", () => {}).unref();
  return () => child.stdin.destroy();
}
