import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { Mark } from "../../domain/qa/mark.ts";
import { systemClock } from "../../journal/clock.ts";
import { Journal } from "../../journal/journal.ts";
import { isLocked } from "../../journal/lock.ts";

// The journal has one writer, so other processes leave it messages.

const Message = z.discriminatedUnion("type", [
  z.object({ type: z.literal("note"), text: z.string() }),
  z.object({ type: z.literal("waive"), criterion: z.string(), reason: z.string() }),
  z.object({ type: z.literal("unwaive"), criterion: z.string() }),
  z.object({ type: z.literal("mark"), mark: Mark }),
  z.object({ type: z.literal("unmark"), subject: z.string() }),
  z.object({ type: z.literal("stop") }),
]);
type Message = z.infer<typeof Message>;

const inboxOf = (runDir: string): string => join(runDir, "inbox");

/** Returns once the message is in the journal: put there by the run if it is running, and from here if not. */
export async function send(runDir: string, message: Message): Promise<void> {
  const file = join(inboxOf(runDir), `${Date.now()}-${randomUUID()}.json`);
  mkdirSync(inboxOf(runDir), { recursive: true });
  writeFileSync(`${file}.new`, JSON.stringify(message));
  renameSync(`${file}.new`, file);
  while (existsSync(file)) {
    if (isLocked(runDir)) {
      await sleep(50);
      continue;
    }
    // Another process may get to the lock first, and will then take the message in.
    const journal = await Journal.open(runDir, systemClock).catch((error: unknown) => {
      if (!isLocked(runDir)) throw error;
    });
    if (!journal) continue;
    try {
      takeMessages(runDir, journal);
    } finally {
      journal.close();
    }
  }
}

/** Records the waiting messages, and says whether one of them asked the run to stop. */
export function takeMessages(runDir: string, journal: Journal): { stop: boolean } {
  const names = existsSync(inboxOf(runDir)) ? readdirSync(inboxOf(runDir)) : [];
  let stop = false;
  for (const id of names.filter((name) => name.endsWith(".json")).sort()) {
    const file = join(inboxOf(runDir), id);
    const message = Message.parse(JSON.parse(readFileSync(file, "utf8")));
    if (message.type === "stop") stop = true;
    if (message.type === "waive") journal.append({ ...message, type: "waived" });
    if (message.type === "unwaive") journal.append({ ...message, type: "unwaived" });
    if (message.type === "mark") journal.append({ ...message, type: "marked" });
    if (message.type === "unmark") journal.append({ ...message, type: "unmarked" });
    // A crash between recording a note and deleting its file must not record it twice.
    if (message.type === "note" && !journal.history.notes.some((note) => note.id === id)) {
      journal.append({ type: "noted", id, text: message.text });
    }
    rmSync(file);
  }
  return { stop };
}
