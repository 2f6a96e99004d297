import { randomUUID } from "node:crypto";
import { release } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { type Bounds, describeBound } from "../../domain/settings/bounds.ts";
import type { Jailed } from "../access.ts";
import { type Command, type Confined, startProcess } from "../process.ts";
import { createCgroup, findCgroupParent, removeAbandoned } from "./cgroup.ts";
import { Enforcer } from "./enforcer.ts";
import { Monitor, machineMb } from "./monitor.ts";
import { MARK, machineTable } from "./process-table.ts";

export type BoundedStart = (command: Command, jail: (command: Command) => Jailed, runsCommands?: boolean) => Confined;

/** Room for an agent itself, whose own memory the bound leaves out. */
const AGENT_MB = 1024;
const MAKING_ROOM = { pauseMs: 200, tries: 15 };

const table = machineTable();
/** The runs of a study share one machine, and so one monitor. */
const machineMonitor = table && new Monitor(table, machineMb() * 0.75);

/**
 * Returns a way to start processes under these bounds. The monitor enforces them and can say why. The kernel's limits,
 * where this user may set any, lie somewhat higher and catch what grows faster than the monitor looks.
 */
export function withinBounds(bounds: Bounds, hasNamespaces: boolean, monitor = machineMonitor): BoundedStart {
  // The kernel counts threads as processes, and temporary files as memory.
  const limits = { tasks: bounds.processes * 4 + 1024, memoryMb: bounds.memoryMb + bounds.temporaryMb + AGENT_MB };
  const parent = findCgroupParent();
  if (parent) removeAbandoned(parent);
  const prelude = process.platform === "linux" ? preludeOnLinux(hasNamespaces ? limits.tasks : undefined) : undefined;

  return (command, jail, runsCommands = false) => {
    const mark = hasNamespaces ? undefined : randomUUID();
    const jailed = jail({ ...command, prelude, env: { ...command.env, ...(mark && { [MARK]: mark }) } });
    const cgroup = parent ? createCgroup(parent, limits) : undefined;
    const started = startProcess({ ...jailed, argv: cgroup?.enter(jailed.argv) ?? jailed.argv });
    const subject = { started, bounds, runsCommands, mark, depth: hasNamespaces ? 2 : 0, temporary: jailed.temporary };
    const enforcer = monitor && started.child.pid ? new Enforcer(subject, monitor.table) : undefined;
    const unwatch = enforcer && monitor?.watch(enforcer);
    const breaches = enforcer?.breaches ?? [];
    let told = 0;
    const noteKernelKill = (): void => {
      if (cgroup?.hasKilled())
        breaches.push(`Whetstone's sandbox ended a process, because ${describeBound("memoryMb", bounds)}.`);
    };
    started.child.once("exit", () => unwatch?.());
    const ended = started.ended.then((code) => {
      noteKernelKill();
      void cgroup?.remove();
      jailed.cleanUp?.();
      return code;
    });
    return {
      child: started.child,
      ended,
      breaches,
      async stop(graceMs) {
        // An orphan that is younger than the last look would be missed.
        if (mark && runsCommands) await monitor?.look();
        await started.stop(graceMs);
        await ended;
      },
      breach(log = "") {
        noteKernelKill();
        // A program that dies of a full folder takes the folder with it, often before the next look.
        const isFull =
          jailed.temporary && started.child.exitCode && /ENOSPC: no space|No space left on device/.test(log);
        const full = `It ran out of room. Unless the disk is full, that is because ${describeBound("temporaryMb", bounds)}.`;
        return breaches[0] ?? (isFull ? full : undefined);
      },
      async afterCommand() {
        await monitor?.look();
        enforcer?.endSurplusBackground();
        for (let tries = 0; enforcer?.isMakingRoom && tries < MAKING_ROOM.tries; tries++) {
          await sleep(MAKING_ROOM.pauseMs);
          await monitor?.look();
        }
        noteKernelKill();
        const news = breaches.slice(told);
        told = breaches.length;
        return [...new Set(news)];
      },
    };
  };
}

/** Limits that any user may set. If memory runs out all the same, the kernel takes these before the harness. */
function preludeOnLinux(tasks: number | undefined): string {
  // Before 5.14 this limit counted all of a user's processes, and not those of one user namespace. Root is exempt.
  const countsByNamespace = release().localeCompare("5.14", "en", { numeric: true }) >= 0;
  const limit = tasks && countsByNamespace ? `ulimit -u ${tasks} || ulimit -p ${tasks};` : "";
  return `{ echo 800 >/proc/self/oom_score_adj; ${limit} } 2>/dev/null`;
}
