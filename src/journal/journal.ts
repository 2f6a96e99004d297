import { AsyncLocalStorage } from "node:async_hooks";
import { appendFileSync, closeSync, fdatasyncSync, ftruncateSync, openSync, renameSync, writeFileSync } from "node:fs";
import type { z } from "zod";
import type { Clock } from "../domain/ports/clock.ts";
import { Event, type EventOf, JOURNAL_FORMAT, type NewEvent } from "../domain/state/events.ts";
import { applyEvent, type History } from "../domain/state/history.ts";
import { UsageError } from "../domain/util/errors.ts";
import { Mask } from "../domain/util/secrets.ts";
import { journalFile } from "./file.ts";
import { takeLock } from "./lock.ts";
import { readJournal } from "./read.ts";

type Listener = (event: Event, history: History) => void;
type Start = Omit<EventOf<"run-started">, "type" | "at" | "format">;

/** The record of all that a run decided and saw, and its one writer. */
export class Journal {
  readonly history: History;
  /** Applied to whatever is recorded from here on. */
  mask = new Mask();
  readonly #descriptor: number;
  readonly #clock: Pick<Clock, "now">;
  readonly #unlock: () => void;
  readonly #listeners: Listener[] = [];
  /** The mode's own step that the caller is inside. Order cannot tell, since steps may overlap. */
  readonly #root = new AsyncLocalStorage<string>();
  #bytes: number;
  #closed = false;

  private constructor(runDir: string, clock: Pick<Clock, "now">, unlock: () => void) {
    const { history, wholeBytes } = readJournal(runDir);
    this.history = history;
    this.#bytes = wholeBytes;
    this.#clock = clock;
    this.#unlock = unlock;
    this.#descriptor = openSync(journalFile(runDir), "a");
    ftruncateSync(this.#descriptor, wholeBytes);
  }

  /** Opens a run's journal for writing. With `start`, begins it. */
  static async open(runDir: string, clock: Pick<Clock, "now">, start?: Start): Promise<Journal> {
    const unlock = await takeLock(runDir);
    if (!unlock) throw new UsageError("That run is already running in another process. See `whetstone status`.");
    try {
      if (start) {
        // A journal appears with its first line whole, or not at all.
        const draft = `${journalFile(runDir)}.new`;
        const first = { type: "run-started", at: clock.now(), format: JOURNAL_FORMAT, ...start };
        writeFileSync(draft, `${JSON.stringify(first)}\n`, { flush: true });
        renameSync(draft, journalFile(runDir));
      }
      return new Journal(runDir, clock, unlock);
    } catch (error) {
      unlock();
      throw error;
    }
  }

  /** Records events as one line, so that a crash keeps all of them or none. */
  append(...events: NewEvent[]): void {
    if (this.#closed) throw new Error("The journal is closed.");
    const stamped = events.map(({ type, ...fields }) => ({ type, at: this.#clock.now(), ...fields }));
    const line = `${this.mask.json(JSON.stringify(stamped.length === 1 ? stamped[0] : stamped))}\n`;
    // Folding what a reader would parse keeps a live run and a resumed one alike, and keeps bad lines out.
    const recorded = [JSON.parse(line)].flat().map((event: unknown) => Event.parse(event));
    try {
      appendFileSync(this.#descriptor, line);
    } catch (error) {
      // A full disk leaves half a line, which the next one would turn into damage.
      ftruncateSync(this.#descriptor, this.#bytes);
      throw error;
    }
    this.#bytes += Buffer.byteLength(line);
    for (const event of recorded) {
      applyEvent(this.history, event);
      for (const listener of this.#listeners) listener(event, this.history);
    }
  }

  /** Returns the step's recorded result, or does the work and records it. Work that throws is not recorded. */
  async step<Result extends z.ZodType>(
    key: string,
    result: Result,
    work: () => Promise<z.output<Result>>,
  ): Promise<z.output<Result>> {
    if (!this.history.steps.has(key)) {
      const root = this.#root.getStore() ?? key;
      this.append({ type: "step-started", key, root });
      this.append({ type: "step-finished", key, result: await this.#root.run(root, work) });
      fdatasyncSync(this.#descriptor);
    }
    return result.parse(this.history.steps.get(key));
  }

  listen(listener: Listener): void {
    this.#listeners.push(listener);
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#root.disable();
    closeSync(this.#descriptor);
    this.#unlock();
  }
}
