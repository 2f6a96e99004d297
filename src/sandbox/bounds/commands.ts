import type { Process } from "./process-table.ts";

/** The processes that came of one command of an agent's. */
export interface RunningCommand {
  /** The process group in which it began. */
  group: number;
  processes: Process[];
  /** The agent no longer waits for it. */
  isBackground: boolean;
}

/** The program that was asked for, which lies `depth` wrappers beneath the process that was started. */
export function findMain(members: Process[], started: number, depth: number): Process | undefined {
  let main = members.find(({ pid }) => pid === started);
  for (let level = 0; level < depth; level++) {
    const parent = main?.pid;
    // A wrapper also adopts orphans, which are younger than its own child. Ids wrap round, hence the remainder.
    const age = ({ pid }: Process): number => (pid - started + 2 ** 32) % 2 ** 32;
    main = members.filter((each) => each.parent === parent).sort((first, second) => age(first) - age(second))[0];
  }
  return main;
}

/** An agent starts each command in a process group of its own. What shares a group with it or its wrappers is its own. */
export function commandsOf(members: Process[], main: Process): RunningCommand[] {
  const byId = new Map(members.map((each) => [each.pid, each]));
  const own = new Set<number>();
  for (let each: Process | undefined = main; each; each = byId.get(each.parent)) own.add(each.group);
  const commands = new Map<number, RunningCommand>();
  for (const member of members.filter(({ group }) => !own.has(group))) {
    let top = member;
    for (let above = byId.get(top.parent); above && !own.has(above.group); above = byId.get(top.parent)) top = above;
    const command = commands.get(top.group) ?? { group: top.group, processes: [], isBackground: true };
    command.processes.push(member);
    command.isBackground &&= top.parent !== main.pid;
    commands.set(top.group, command);
  }
  return [...commands.values()];
}

/** Killing by group also catches what has forked since the processes were listed. */
export function killAll(processes: Process[]): void {
  const groups = new Set(processes.filter(({ group }) => group > 1).map(({ group }) => -group));
  for (const id of [...groups, ...processes.map(({ pid }) => pid)]) {
    try {
      process.kill(id, "SIGKILL");
    } catch {}
  }
}
