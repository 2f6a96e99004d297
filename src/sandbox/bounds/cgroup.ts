import { randomUUID } from "node:crypto";
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  rmdirSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { entriesOf } from "../programs.ts";

/** Limits that the kernel keeps, so that nothing can pass them between two looks of the monitor. */
export interface Cgroup {
  /** Rewrites a command so that it joins before it starts anything. */
  enter(argv: string[]): string[];
  /** Whether the kernel has killed a process for memory since this was last asked. */
  hasKilled(): boolean;
  remove(): Promise<void>;
}

const PREFIX = "whetstone-";
const ABANDONED_AFTER_MS = 60_000;

function read(folder: string, file: string): string {
  try {
    return readFileSync(join(folder, file), "utf8").trim();
  } catch {
    return "";
  }
}

function succeeds(action: () => unknown): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

/**
 * The cgroup in which this user may make others, if any. No setting of an existing cgroup is ever changed. Under
 * version 1, whose memory controller the kernel has deprecated, only processes are limited.
 */
export function findCgroupParent(
  membership = read("/proc/self", "cgroup"),
  root = "/sys/fs/cgroup",
): string | undefined {
  const [legacy, unified] = [/^\d+:pids:(.*)$/m, /^0::(.*)$/m].map((line) => line.exec(membership)?.[1]);
  const candidates = legacy ? [join(root, "pids", legacy)] : unified ? unifiedParents(root, unified) : [];
  return candidates.find((folder) => succeeds(() => accessSync(join(folder, "cgroup.procs"), constants.W_OK)));
}

function unifiedParents(root: string, path: string): string[] {
  const own = join(root, path);
  // A cgroup that holds processes cannot limit children, so they go beside it, unless that would shed its own limits.
  const isUnlimited = ["memory.max", "memory.high", "cpu.max"].every((file) => /^(max|$)/.test(read(own, file)));
  return [own, ...(path !== "/" && isUnlimited ? [dirname(own)] : [])].filter((folder) =>
    /\b(memory|pids)\b/.test(read(folder, "cgroup.subtree_control")),
  );
}

/** A harness that was killed leaves its cgroups behind. The kernel refuses to remove one that is in use. */
export function removeAbandoned(parent: string): void {
  for (const { name } of entriesOf(parent).filter(({ name }) => /^whetstone-[\da-f-]{36}$/.test(name))) {
    const folder = join(parent, name);
    succeeds(() => Date.now() - statSync(folder).mtimeMs > ABANDONED_AFTER_MS && rmdirSync(folder));
  }
}

export function createCgroup(parent: string, limits: { memoryMb: number; tasks: number }): Cgroup | undefined {
  const folder = join(parent, `${PREFIX}${randomUUID()}`);
  if (!succeeds(() => mkdirSync(folder))) return undefined;
  const settings = { "pids.max": limits.tasks, "memory.max": limits.memoryMb * 2 ** 20 };
  // A file is missing where its controller is.
  for (const [file, value] of Object.entries(settings)) succeeds(() => writeFileSync(join(folder, file), `${value}`));
  // Moving one thread, where that is offered, spares a wait for every processor.
  const members = join(folder, existsSync(join(folder, "tasks")) ? "tasks" : "cgroup.procs");
  let kills = 0;
  return {
    enter: (argv) => ["/bin/sh", "-c", '{ echo 0 >"$0"; } 2>/dev/null; exec "$@"', members, ...argv],
    hasKilled() {
      const before = kills;
      kills = Number(/^oom_kill (\d+)/m.exec(read(folder, "memory.events"))?.[1] ?? kills);
      return kills > before;
    },
    async remove() {
      for (let tries = 0; tries < 20 && !succeeds(() => rmdirSync(folder)); tries++)
        await sleep(100, undefined, { ref: false });
    },
  };
}
