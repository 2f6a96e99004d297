import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { tail } from "../domain/util/text.ts";
import type { Command } from "./access.ts";

// A watcher holds a pipe from the harness. A line on it asks the process group to end. When the pipe closes, which
// it does however the harness dies, the group and every group started beneath it are killed.
const LIFELINE = `
( trap '' TERM
  while read -r _ <&3; do kill -TERM 0; done
  beneath() { for child in $(pgrep -P "$1"); do echo "$child"; beneath "$child"; done; }
  for child in $(beneath $$); do kill -KILL "-$child"; done
  kill -KILL 0
) </dev/null >/dev/null 2>&1 &
exec "$@" 3<&-`;

const LOG_LIMIT = 16_000;
const STRAGGLER_WAIT_MS = 2000;

export interface Confined {
  readonly child: ChildProcessWithoutNullStreams;
  /** Its exit code, or null after a signal, once it and whatever it started are gone. */
  readonly ended: Promise<number | null>;
  /** Asks it to end, and kills it once `graceMs` have passed. */
  stop(graceMs?: number): Promise<void>;
}

export function withLifeline(argv: string[]): string[] {
  return ["/bin/sh", "-c", LIFELINE, "whetstone", ...argv];
}

/** Starts a command that was made by `withLifeline`. */
export function startProcess({ argv: [program = "", ...args], cwd, env }: Command): Confined {
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ["pipe", "pipe", "pipe", "pipe"] });
  const lifeline = child.stdio[3] as Duplex;
  for (const pipe of [lifeline, child.stdin]) pipe.on("error", () => {});
  const closed = new Promise((resolve) => child.once("close", resolve));
  const exited = new Promise<number | null>((resolve) => {
    child.once("exit", resolve);
    child.on("error", () => resolve(127));
  });
  const ended = exited.then(async (code) => {
    lifeline.destroy();
    await Promise.race([closed, sleep(STRAGGLER_WAIT_MS, undefined, { ref: false })]);
    return code;
  });
  return {
    child: child as ChildProcessWithoutNullStreams,
    ended,
    async stop(graceMs = 0) {
      if (graceMs > 0 && lifeline.writable) {
        lifeline.write("\n");
        await Promise.race([exited, sleep(graceMs, undefined, { ref: false })]);
      }
      lifeline.destroy();
      // The process may have killed its own watcher.
      await Promise.race([exited, sleep(STRAGGLER_WAIT_MS, undefined, { ref: false })]);
      child.kill("SIGKILL");
      await ended;
    },
  };
}

/** Keeps the end of what the streams print, however much that is. */
export function keepLog(...streams: NodeJS.ReadableStream[]): () => string {
  let log = "";
  for (const stream of streams) {
    stream.setEncoding("utf8").on("data", (chunk: string) => {
      log = (log + chunk).slice(-2 * LOG_LIMIT);
    });
  }
  return () => tail(log.trim(), LOG_LIMIT);
}
