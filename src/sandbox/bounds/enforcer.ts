import { type Bounds, describeBound } from "../../domain/settings/bounds.ts";
import type { Started } from "../process.ts";
import { commandsOf, findMain, killAll, type RunningCommand } from "./commands.ts";
import type { Watched } from "./monitor.ts";
import type { Process, ProcessTable } from "./process-table.ts";
import type { Temporary } from "./temporary.ts";

export interface Subject {
  started: Started;
  bounds: Bounds;
  /** The bounds hold for its commands, and only a command is ended. */
  runsCommands: boolean;
  /** How many wrappers lie above the program that was asked for. */
  depth: number;
  temporary?: Temporary;
  mark?: string;
}

const sum = <Item>(items: Item[], size: (item: Item) => number): number =>
  items.reduce((total, item) => total + size(item), 0);
const residentMb = (processes: Process[]): number => sum(processes, (each) => each.residentMb);

/** Holds one started process to its bounds, and keeps a sentence on each thing that it ends. */
export class Enforcer implements Watched {
  readonly pid: number;
  readonly mark?: string;
  readonly breaches: string[] = [];
  /** Temporary files are being deleted, and the room is not yet free. */
  isMakingRoom = false;
  readonly #subject: Subject;
  readonly #table: ProcessTable;
  readonly #firstSeen = new Map<number, number>();
  /** A process takes a moment to die, and must not be blamed twice. */
  readonly #killed = new Set<number>();
  /** A process that runs no commands is one command itself. */
  #commands: RunningCommand[] = [];
  #temporaryMb = 0;
  #mainPid?: number;

  constructor(subject: Subject, table: ProcessTable) {
    this.pid = subject.started.child.pid ?? 0;
    this.mark = subject.mark;
    this.#subject = subject;
    this.#table = table;
  }

  enforce(all: Process[]): number {
    const { started, bounds, runsCommands, depth, temporary } = this.#subject;
    for (const pid of this.#killed) if (!all.some((each) => each.pid === pid)) this.#killed.delete(pid);
    const members = all.filter(({ pid }) => !this.#killed.has(pid));
    if (this.mark) started.killAtEnd(members.filter(({ group }) => group !== this.pid).map(({ pid }) => pid));
    this.#mainPid ??= findMain(members, this.pid, depth)?.pid;
    const main = members.find(({ pid }) => pid === this.#mainPid);
    if (!main) this.#commands = [];
    else if (runsCommands) this.#commands = commandsOf(members, main);
    else this.#commands = [{ group: main.group, processes: members, isBackground: false }];
    this.#noteAges();

    const countOf = ({ processes }: RunningCommand): number => processes.length;
    if (sum(this.#commands, countOf) > bounds.processes)
      this.#endLargest(countOf, bounds.processes / 2, describeBound("processes", bounds));
    if (sum(this.#commands, ({ processes }) => residentMb(processes)) > bounds.memoryMb)
      this.#endLargest((command) => this.#ownMb(command), bounds.memoryMb, describeBound("memoryMb", bounds));
    this.#temporaryMb = (main && temporary?.usedMb(main.pid)) ?? 0;
    this.#makeRoom();
    const isOld = ({ group }: RunningCommand): boolean => this.#ageMs(group) > bounds.backgroundMinutes * 60_000;
    this.#end(this.#background().filter(isOld), describeBound("backgroundMinutes", bounds));
    return residentMb(members) + this.#temporaryMb;
  }

  measure(): number {
    return sum(this.#commands, (command) => this.#ownMb(command)) + this.#temporaryMb;
  }

  relieve(totalMb: number): void {
    const [largest] = this.#largestFirst((command) => this.#ownMb(command));
    const why = `it was the largest when all that Whetstone runs used more than ${Math.round(totalMb)} MB of memory, which is all that this machine can spare`;
    if (largest) this.#end([largest.command], why);
  }

  /** Only between commands: a running one may have helpers that look as if they were left behind. */
  endSurplusBackground(): void {
    const { bounds } = this.#subject;
    const newestFirst = this.#background().sort(
      (first, second) => this.#ageMs(first.group) - this.#ageMs(second.group),
    );
    this.#end(newestFirst.slice(bounds.backgroundCommands), describeBound("backgroundCommands", bounds));
  }

  #background(): RunningCommand[] {
    return this.#commands.filter(({ isBackground }) => isBackground);
  }

  #noteAges(): void {
    const groups = new Set(this.#commands.map(({ group }) => group));
    for (const group of this.#firstSeen.keys()) if (!groups.has(group)) this.#firstSeen.delete(group);
    for (const group of groups) if (!this.#firstSeen.has(group)) this.#firstSeen.set(group, performance.now());
  }

  #ageMs(group: number): number {
    return performance.now() - (this.#firstSeen.get(group) ?? 0);
  }

  #ownMb({ processes }: RunningCommand): number {
    return sum(processes, (each) => this.#table.ownMb(each));
  }

  #largestFirst(sizeOf: (command: RunningCommand) => number): { command: RunningCommand; size: number }[] {
    const sizes = this.#commands.map((command) => ({ command, size: sizeOf(command) }));
    return sizes.sort((first, second) => second.size - first.size);
  }

  #endLargest(sizeOf: (command: RunningCommand) => number, most: number, why: string): void {
    const sizes = this.#largestFirst(sizeOf);
    let left = sum(sizes, ({ size }) => size);
    const ended: RunningCommand[] = [];
    for (const { command, size } of sizes) {
      if (left > most) ended.push(command);
      left -= size;
    }
    this.#end(ended, why);
  }

  /** An agent needs room there to run any command at all, even one that would make room. */
  #makeRoom(): void {
    const { started, bounds, runsCommands, temporary } = this.#subject;
    const wasMakingRoom = this.isMakingRoom;
    // A writer that is refused leaves the folder a little short of full.
    this.isMakingRoom = this.#temporaryMb >= bounds.temporaryMb * 0.98;
    if (!this.isMakingRoom || !temporary) return;
    const why = describeBound("temporaryMb", bounds);
    // There is no telling which command wrote a file that it has closed.
    this.#end(this.#commands, why);
    if (!runsCommands) return;
    started.deleteFiles(temporary.folders, wasMakingRoom ? "all" : "large");
    if (!wasMakingRoom)
      this.breaches.push(`Whetstone's sandbox deleted files in ${temporary.folders.join(", ")}, because ${why}.`);
  }

  #end(commands: RunningCommand[], why: string): void {
    if (commands.length === 0) return;
    const processes = commands.flatMap((command) => command.processes);
    this.#commands = this.#commands.filter((command) => !commands.includes(command));
    for (const { pid } of processes) this.#killed.add(pid);
    killAll(processes);
    const names = [...new Set(processes.map(({ name }) => name))].slice(0, 6).join(", ");
    const what = this.#subject.runsCommands ? `${commands.length > 1 ? "commands" : "a command"} (${names})` : "it";
    this.breaches.push(`Whetstone's sandbox ended ${what}, because ${why}.`);
  }
}
