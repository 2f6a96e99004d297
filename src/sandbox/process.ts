import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { tail } from "../domain/util/text.ts";

// A watcher holds a pipe from the harness, and takes an order from each line on it. When the pipe closes, which it does
// however the harness dies, the group, every group started beneath it and the orphans last named are killed.
const LIFELINE = `
( trap '' TERM
  PATH=/usr/bin:/bin:$PATH orphans=
  while read -r order first rest <&3; do
    case $order in
      end) kill -TERM 0 ;;
      orphans) orphans="$first $rest" ;;
      delete) find $rest -xdev -mindepth 1 ! -type d -size "$first" -delete ;;
    esac
  done
  beneath() { for child in $(pgrep -P "$1"); do echo "$child"; beneath "$child"; done; }
  for child in $(beneath $$); do kill -KILL "-$child"; done
  for orphan in $orphans; do kill -KILL "-$orphan"; kill -KILL "$orphan"; done
  kill -KILL 0
) </dev/null >/dev/null 2>&1 &
exec "$@" 3<&-`;
/** For find: over a megabyte, and under a petabyte. */
const FILE_SIZES = { large: "+1024k", all: "-1048576G" };

const LOG_LIMIT = 16_000;
const STRAGGLER_WAIT_MS = 2000;

export interface Command {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** A line of shell to run first, in the same process. */
  prelude?: string;
}

interface Running {
  readonly child: ChildProcessWithoutNullStreams;
  /** Its exit code, or null after a signal, once it and whatever it started are gone. */
  readonly ended: Promise<number | null>;
  /** Asks it to end, and kills it once `graceMs` have passed. */
  stop(graceMs?: number): Promise<void>;
}

export interface Started extends Running {
  /** Names the processes outside its group that must end with it, in place of any named before. */
  killAtEnd(pids: number[]): void;
  /** The watcher does this, because it sees the folders as the process does. Their names hold no spaces. */
  deleteFiles(folders: string[], which: keyof typeof FILE_SIZES): void;
}

export interface Confined extends Running {
  /** A sentence on each thing of its that was ended for passing a bound. */
  readonly breaches: readonly string[];
  /** A sentence on the bound that ended it, if one did. Its log tells of a full folder. */
  breach(log?: string): string | undefined;
  /** For an agent, after each of its commands: holds it to its bounds now, and says what was ended since the last. */
  afterCommand(): Promise<string[]>;
}

export function withLifeline({ argv, prelude = "" }: Command): string[] {
  return ["/bin/sh", "-c", `${prelude}${LIFELINE}`, "whetstone", ...argv];
}

/** Starts a command that was made by `withLifeline`. */
export function startProcess({ argv: [program = "", ...args], cwd, env }: Command): Started {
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
  const order = (line: string): void => void (lifeline.writable && lifeline.write(`${line}\n`));
  let orphans = "";
  return {
    child: child as ChildProcessWithoutNullStreams,
    ended,
    killAtEnd(pids) {
      if (pids.join(" ") === orphans) return;
      orphans = pids.join(" ");
      order(`orphans ${orphans}`);
    },
    deleteFiles(folders, which) {
      if (folders.length > 0) order(`delete ${FILE_SIZES[which]} ${folders.join(" ")}`);
    },
    async stop(graceMs = 0) {
      if (graceMs > 0 && lifeline.writable) {
        order("end");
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
