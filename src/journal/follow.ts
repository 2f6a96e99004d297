import { setTimeout as sleep } from "node:timers/promises";
import type { Event } from "../domain/state/events.ts";
import type { History } from "../domain/state/history.ts";
import { isLocked } from "./lock.ts";
import { HISTORY, JournalReader } from "./read.ts";

const LOOK_EVERY_MS = 200;

export interface Follower {
  open(history: History): void;
  event(event: Event, history: History): void;
}

/** Reads a journal that another process is writing, until that process lets go of it. */
export async function followJournal(runDir: string, follower: Follower): Promise<void> {
  const reader = new JournalReader(runDir, HISTORY);
  follower.open(reader.state);
  for (let isAlive = true; isAlive; ) {
    isAlive = isLocked(runDir);
    reader.catchUp((event) => follower.event(event, reader.state));
    if (isAlive) await sleep(LOOK_EVERY_MS);
  }
}
