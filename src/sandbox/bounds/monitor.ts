import { totalmem } from "node:os";
import type { Process, ProcessTable } from "./process-table.ts";

/** One process that the harness started, and all that came of it. */
export interface Watched {
  readonly pid: number;
  /** Set where its orphans are adopted outside it, and can be known only by this value in their environment. */
  readonly mark?: string;
  /** Holds it to its own bounds, and returns the megabytes that it then uses at most. */
  enforce(members: Process[]): number;
  /** The megabytes that it really uses. */
  measure(): number;
  /** Ends its largest part, because all that are watched together leave the machine too little. */
  relieve(totalMb: number): void;
}

/** In a container this is the container's share. */
export const machineMb = (): number =>
  Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY) / 2 ** 20;

/** Looks at the machine's processes a few times a second, for as long as it has any to watch. */
export class Monitor {
  readonly table: ProcessTable;
  readonly #totalMb: number;
  readonly #watched = new Set<Watched>();
  #members = new Map<Watched, Process[]>();
  #strangers = new Set<number>();
  #timer?: NodeJS.Timeout;
  #latest = Promise.resolve();

  /** `totalMb` bounds all that it watches, together. */
  constructor(table: ProcessTable, totalMb: number) {
    this.table = table;
    this.#totalMb = totalMb;
  }

  /** Returns how to stop watching. */
  watch(watched: Watched): () => void {
    this.#watched.add(watched);
    this.#strangers.delete(watched.pid);
    if (!this.#timer) {
      // Their ids may have gone to new processes since the last look.
      this.#strangers.clear();
      this.#lookLater();
    }
    return () => void this.#watched.delete(watched);
  }

  /** Looks now. A look that fails, as when no process can be started for it, is left to the next. */
  look(): Promise<void> {
    this.#latest = this.#latest.then(() => this.#enforce()).catch(() => {});
    return this.#latest;
  }

  #lookLater(): void {
    this.#timer = setTimeout(async () => {
      if (this.#watched.size > 0) await this.look();
      this.#timer = undefined;
      if (this.#watched.size > 0) this.#lookLater();
    }, this.table.lookEveryMs).unref();
  }

  async #enforce(): Promise<void> {
    const { ids, processes } = await this.table.list(this.#strangers);
    const members = this.#sort(ids, processes);
    const atMost = [...members].reduce((sum, [watched, own]) => sum + watched.enforce(own), 0);
    if (atMost <= this.#totalMb) return;
    const sizes = [...members.keys()].map((watched) => ({ watched, mb: watched.measure() }));
    if (sizes.reduce((sum, { mb }) => sum + mb, 0) <= this.#totalMb) return;
    sizes.sort((first, second) => second.mb - first.mb)[0]?.watched.relieve(this.#totalMb);
  }

  /** A process keeps the owner that it had at the last look, or else takes its parent's. */
  #sort(ids: Set<number>, processes: Process[]): Map<Watched, Process[]> {
    const members = new Map([...this.#watched].map((watched) => [watched, [] as Process[]]));
    const marked = [...this.#watched].filter(({ mark }) => mark);
    const byId = new Map(processes.map((each) => [each.pid, each]));
    const strangers = new Set([...this.#strangers].filter((pid) => ids.has(pid)));
    const owners = new Map<number, Watched>();
    for (const watched of this.#watched) {
      owners.set(watched.pid, watched);
      // With another group it may be another process, which was given the same id.
      for (const { pid, group } of this.#members.get(watched) ?? [])
        if (byId.get(pid)?.group === group) owners.set(pid, watched);
    }

    const settle = ({ pid, parent }: Process): void => {
      if (owners.has(pid) || strangers.has(pid) || !byId.delete(pid)) return;
      const above = byId.get(parent);
      if (above) settle(above);
      const mark = !owners.has(parent) && marked.length > 0 && this.table.markOf(pid);
      const owner = owners.get(parent) ?? marked.find((watched) => watched.mark === mark);
      if (owner) owners.set(pid, owner);
      // One whose parent has just gone is judged at the next look, by the parent that adopts it.
      else if (parent === 0 || strangers.has(parent)) strangers.add(pid);
    };
    for (const each of processes) {
      settle(each);
      const owner = owners.get(each.pid);
      if (owner) members.get(owner)?.push(each);
    }
    [this.#members, this.#strangers] = [members, strangers];
    return members;
  }
}
