import { execFile } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { promisify } from "node:util";

export interface Process {
  pid: number;
  parent: number;
  group: number;
  name: string;
  /** Counts in full the pages that it shares with others. */
  residentMb: number;
}

/** The machine's processes, as one platform tells of them. */
export interface ProcessTable {
  readonly lookEveryMs: number;
  /** All that are alive. A process whose id is in `skip` may be listed by its id alone. */
  list(skip: ReadonlySet<number>): Promise<{ ids: Set<number>; processes: Process[] }>;
  /** The value of `MARK` in the environment with which it started. */
  markOf(pid: number): string | undefined;
  /** Its fair share of the memory that cannot be dropped. This takes longer to learn. */
  ownMb(process: Process): number;
}

/** Tells whose a process is once it has lost its parent, where no pid namespace holds it. */
export const MARK = "WHETSTONE_PROCESS";
const MARKED = new RegExp(`${MARK}=([\\w-]+)`);

function readProc(pid: number | "self", file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

const kilobytesIn = (text: string, field: string): number =>
  Number(new RegExp(`^${field}:\\s+(\\d+) kB`, "m").exec(text)?.[1] ?? 0);

function procTable(): ProcessTable {
  const pageMb = (kilobytesIn(readProc("self", "smaps"), "KernelPageSize") || 4) / 1024;
  function read(pid: number): Process[] {
    const stat = readProc(pid, "stat");
    const nameEnd = stat.lastIndexOf(")");
    const fields = stat.slice(nameEnd + 2).split(" ");
    if (!stat || fields[0] === "Z") return [];
    const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
    const [parent, group, pages] = [Number(fields[1]), Number(fields[2]), Number(fields[21])];
    return [{ pid, parent, group, name, residentMb: pages * pageMb }];
  }
  return {
    lookEveryMs: 250,
    async list(skip) {
      const ids = readdirSync("/proc").map(Number).filter(Number.isInteger);
      return { ids: new Set(ids), processes: ids.filter((pid) => !skip.has(pid)).flatMap(read) };
    },
    markOf: (pid) => MARKED.exec(readProc(pid, "environ"))?.[1],
    ownMb({ pid, residentMb }) {
      const rollup = readProc(pid, "smaps_rollup");
      const hasEnded = (): boolean => !/^[1-9]/.test(readProc(pid, "statm"));
      if (!rollup) return hasEnded() ? 0 : residentMb;
      return (kilobytesIn(rollup, "Pss") - kilobytesIn(rollup, "Pss_File") + kilobytesIn(rollup, "SwapPss")) / 1024;
    },
  };
}

/** For a system with no /proc. */
export function psTable(): ProcessTable {
  const columns = ["pid", "ppid", "pgid", "rss", "state", "ucomm", "command"].flatMap((name) => ["-o", `${name}=`]);
  const marks = new Map<number, string | undefined>();
  return {
    lookEveryMs: 1000,
    async list() {
      const { stdout } = await promisify(execFile)("/bin/ps", ["axeww", ...columns], { env: {}, maxBuffer: 2 ** 28 });
      marks.clear();
      const processes = stdout.split("\n").flatMap((line) => {
        const [, pid, parent, group, kilobytes, name = ""] =
          /^ *(\d+) +(\d+) +(\d+) +(\d+) +[^Z ]\S* +(\S+)/.exec(line) ?? [];
        if (!pid) return [];
        marks.set(Number(pid), MARKED.exec(line)?.[1]);
        const residentMb = Number(kilobytes) / 1024;
        return [{ pid: Number(pid), parent: Number(parent), group: Number(group), name, residentMb }];
      });
      return { ids: new Set(marks.keys()), processes };
    },
    markOf: (pid) => marks.get(pid),
    ownMb: ({ residentMb }) => residentMb,
  };
}

/** Nothing where /proc belongs to another pid namespace, since its ids would name the wrong processes. */
export function machineTable(): ProcessTable | undefined {
  if (process.platform !== "linux") return psTable();
  try {
    return readlinkSync("/proc/self") === String(process.pid) ? procTable() : undefined;
  } catch {
    return undefined;
  }
}
