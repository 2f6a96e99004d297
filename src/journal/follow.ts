import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Event } from "../domain/events.ts";
import { applyEvent, type History } from "../domain/history.ts";
import { journalFile } from "./file.ts";
import { isLocked } from "./lock.ts";
import { readJournal } from "./read.ts";

const LOOK_EVERY_MS = 200;

export interface Follower {
  open(history: History): void;
  event(event: Event, history: History): void;
}

/** Reads a journal that another process is writing, until that process lets go of it. */
export async function followJournal(runDir: string, follower: Follower): Promise<void> {
  const { history, wholeBytes } = readJournal(runDir);
  follower.open(history);
  for (let start = wholeBytes, isAlive = true; isAlive; ) {
    isAlive = isLocked(runDir);
    const added = await buffer(createReadStream(journalFile(runDir), { start }));
    const whole = added.subarray(0, added.lastIndexOf("\n") + 1);
    start += whole.length;
    for (const line of whole.toString().split("\n").slice(0, -1)) {
      for (const event of [JSON.parse(line)].flat().map((each: unknown) => Event.parse(each))) {
        applyEvent(history, event);
        follower.event(event, history);
      }
    }
    if (isAlive) await sleep(LOOK_EVERY_MS);
  }
}
