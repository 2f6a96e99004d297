import { randomUUID } from "node:crypto";
import { Paused } from "../domain/errors.ts";
import type { Assignment, Studio } from "./assignment.ts";
import { sortFault } from "./faults.ts";
import { type Session, takeTurn } from "./turn.ts";

/** `unfinished`: the role ended its turn without its work, reminders notwithstanding. */
export type Conclusion = "finished" | "unfinished" | "out-of-money";

const MOST_REMINDERS = 3;

/** Sees one assignment through, across faults and resumes. Throws `Paused` when only the user can help. */
export async function converse(studio: Studio, work: Assignment): Promise<Conclusion> {
  const { journal, clock, signal } = studio;
  const begin = (): Session => {
    const id = randomUUID();
    journal.append({ type: "conversation-started", name: work.conversation, role: work.role, session: id });
    return { id, isNew: true };
  };

  const limit = work.limit();
  if (limit) throw new Paused(limit.message);
  const known = journal.history.sessions.get(work.conversation);
  let session = known ? { id: known, isNew: false } : begin();
  // After a crash there is no knowing how much of the task the conversation kept, so it is always given again.
  const isResumed = known && (journal.history.attempts.get(work.key) ?? 0) > 1;
  let text = isResumed ? studio.say("resumed", { task: work.task }) : work.task;
  const count = { streak: 0, resets: 0, reminders: 0, replies: 0 };

  for (;;) {
    await clock.waitUntil(journal.history.waiting?.until ?? 0, signal);
    journal.append({ type: "activity", role: work.role, text: "thinking" });
    const { replies, fault } = await takeTurn(studio, work, session, text);
    session = { id: session.id, isNew: false };
    count.replies += replies;
    if (replies > 0) Object.assign(count, { streak: 0, resets: 0 });

    if (!fault) {
      const reminder = await work.reminder();
      if (!reminder) return "finished";
      if (++count.reminders > MOST_REMINDERS) return "unfinished";
      text = reminder;
      continue;
    }
    if (fault.kind === "reserve" && count.replies > 0) return "out-of-money";

    count.streak += 1;
    const remedy = sortFault(fault, { ...count, now: clock.now(), everAnswered: journal.history.spend.usd > 0 });
    switch (remedy.do) {
      case "pause":
        throw new Paused(remedy.reason);
      case "reset":
        journal.append({ type: "activity", role: work.role, text: `starting afresh: ${remedy.reason}` });
        Object.assign(count, { streak: 0, resets: count.resets + 1 });
        session = begin();
        text = studio.say("taking-over", { handoff: await work.handoff(), task: work.task });
        break;
      default:
        journal.append({ type: "waiting", until: remedy.at, reason: remedy.reason });
        // An agent that failed by itself may not have kept what it was last told.
        if (fault.kind !== "agent") text = studio.say("interrupted", {});
    }
  }
}
