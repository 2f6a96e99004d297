import { readFileSync } from "node:fs";
import { z } from "zod";
import { messageOf, UsageError } from "../domain/errors.ts";
import { Event, JOURNAL_FORMAT } from "../domain/events.ts";
import { applyEvent, beginHistory, type History } from "../domain/history.ts";
import { journalFile } from "./file.ts";

export interface JournalContents {
  events: Event[];
  history: History;
  /** Where the last whole line ends. Anything after it was torn by a crash, and never counted. */
  wholeBytes: number;
}

const Stamp = z.object({ format: z.int() });

export function readJournal(runDir: string): JournalContents {
  const file = journalFile(runDir);
  const bytes = readFileSync(file);
  const wholeBytes = bytes.lastIndexOf("\n") + 1;
  const lines = bytes.toString("utf8", 0, wholeBytes).split("\n").slice(0, -1);
  const events = lines.flatMap((line, index) => parseLine(line, `${file}:${index + 1}`));
  const [start] = events;
  if (start?.type !== "run-started") throw new UsageError(`${file}:1 is damaged: it does not start a run.`);
  const history = beginHistory(start);
  for (const event of events) applyEvent(history, event);
  return { events, history, wholeBytes };
}

/** A line holds one event, or a list of events that count only together. */
function parseLine(line: string, place: string): Event[] {
  try {
    const value: unknown = JSON.parse(line);
    if (place.endsWith(":1")) refuseNewerFormat(value, place);
    return [value].flat().map((event) => Event.parse(event));
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new UsageError(`${place} is damaged: ${cause}\nRepair that line, or cut the file off just before it.`);
  }
}

function refuseNewerFormat(firstEvent: unknown, place: string): void {
  const { format } = Stamp.parse(firstEvent);
  if (format <= JOURNAL_FORMAT) return;
  throw new UsageError(`${place} has format ${format}, and this Whetstone reads up to ${JOURNAL_FORMAT}. Upgrade it.`);
}
