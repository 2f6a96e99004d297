import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { z } from "zod";
import { Event, type EventOf, JOURNAL_FORMAT } from "../domain/state/events.ts";
import { applyEvent, beginHistory, type History } from "../domain/state/history.ts";
import { messageOf, UsageError } from "../domain/util/errors.ts";
import { journalFile } from "./file.ts";

export interface JournalContents {
  events: Event[];
  history: History;
  /** Where the last whole line ends. Anything after it was torn by a crash, and never counted. */
  wholeBytes: number;
}

const Stamp = z.object({ format: z.int() });

/** How events add up to a state. */
export interface Fold<State> {
  begin(start: EventOf<"run-started">): State;
  apply(state: State, event: Event): void;
}

export const HISTORY: Fold<History> = { begin: beginHistory, apply: applyEvent };

export function readJournal(runDir: string): JournalContents {
  const events: Event[] = [];
  const { state, wholeBytes } = new JournalReader(runDir, HISTORY, (event) => events.push(event));
  return { events, history: state, wholeBytes };
}

/** Folds a journal that may still grow, and reads each line once. `onEvent` hears each event once it is applied. */
export class JournalReader<State> {
  readonly state: State;
  wholeBytes = 0;
  readonly #file: string;
  readonly #fold: Fold<State>;
  #lines = 0;

  constructor(runDir: string, fold: Fold<State>, onEvent?: (event: Event) => void) {
    this.#file = journalFile(runDir);
    this.#fold = fold;
    const events = this.#newEvents();
    const [start] = events;
    if (start?.type !== "run-started") throw new UsageError(`${this.#file}:1 is damaged: it does not start a run.`);
    this.state = fold.begin(start);
    this.#apply(events, onEvent);
  }

  /** Takes in the whole lines that were added since the last read. */
  catchUp(onEvent?: (event: Event) => void): void {
    this.#apply(this.#newEvents(), onEvent);
  }

  #apply(events: Event[], onEvent?: (event: Event) => void): void {
    for (const event of events) {
      this.#fold.apply(this.state, event);
      onEvent?.(event);
    }
  }

  #newEvents(): Event[] {
    const added = readFrom(this.#file, this.wholeBytes);
    const whole = added.lastIndexOf("\n") + 1;
    const lines = added.toString("utf8", 0, whole).split("\n").slice(0, -1);
    const events = lines.flatMap((line, index) => parseLine(line, this.#file, this.#lines + index + 1));
    this.wholeBytes += whole;
    this.#lines += lines.length;
    return events;
  }
}

function readFrom(file: string, position: number): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, fstatSync(descriptor).size - position));
    return bytes.subarray(0, readSync(descriptor, bytes, { position }));
  } finally {
    closeSync(descriptor);
  }
}

/** A line holds one event, or a list of events that count only together. */
function parseLine(line: string, file: string, number: number): Event | Event[] {
  try {
    const value: unknown = JSON.parse(line);
    if (number === 1) refuseNewerFormat(value, `${file}:1`);
    return Array.isArray(value) ? value.map((event) => Event.parse(event)) : Event.parse(value);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new UsageError(
      `${file}:${number} is damaged: ${cause}\nRepair that line, or cut the file off just before it.`,
    );
  }
}

function refuseNewerFormat(firstEvent: unknown, place: string): void {
  const { format } = Stamp.parse(firstEvent);
  if (format <= JOURNAL_FORMAT) return;
  throw new UsageError(`${place} has format ${format}, and this Whetstone reads up to ${JOURNAL_FORMAT}. Upgrade it.`);
}
