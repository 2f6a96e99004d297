import { waitOf } from "../domain/state/activity.ts";
import { Paused } from "../domain/util/errors.ts";
import type { AgentContext, Assignment } from "./assignment.ts";
import type { Turn } from "./backend.ts";
import { Conversation } from "./conversation.ts";
import { preparing } from "./preparing.ts";
import { ContextWatch } from "./recovery/context-limit.ts";
import { modelsOf } from "./recovery/fallback.ts";
import { FaultCounts } from "./recovery/fault-counts.ts";
import { type Fault, objectionToWait, sortFault } from "./recovery/faults.ts";
import { Reminders } from "./recovery/reminders.ts";
import { RepetitionWatch } from "./recovery/repetition.ts";

/** `unfinished`: the role ended its turn without its work or kept repeating a failure, whatever it was told. */
export type Conclusion = "finished" | "unfinished" | "out-of-money";

type Next = { say: string } | { end: Conclusion };

/** Sees one assignment through, across faults and resumes. Throws `Paused` when only the user can help. */
export async function supervise(context: AgentContext, work: Assignment): Promise<Conclusion> {
  const limit = work.limit();
  if (limit) throw new Paused(limit.message);
  return new Supervisor(context, work).run();
}

/** Decides, after each of a role's turns, what it hears next. */
class Supervisor {
  readonly #context: AgentContext;
  readonly #work: Assignment;
  readonly #conversation: Conversation;
  readonly #contextWatch: ContextWatch;
  readonly #reminders: Reminders;
  readonly #repetition = new RepetitionWatch();
  readonly #faultCounts = new FaultCounts();
  #hasWorked = false;

  constructor(context: AgentContext, work: Assignment) {
    this.#context = context;
    this.#work = work;
    this.#reminders = new Reminders(context, work);
    this.#contextWatch = new ContextWatch(context.journal.history.settings, work.role);
    const equipped = { ...work, tools: [...work.tools, ...this.#contextWatch.tools] };
    const prepare = preparing(work.tools);
    this.#conversation = new Conversation(context, equipped, {
      shouldInterrupt: (progress) =>
        this.#contextWatch.isDue(progress) || (!this.#contextWatch.handoff && this.#hasNews()),
      onEvent: (event) => {
        this.#repetition.heard(event);
        prepare(event);
      },
    });
  }

  async run(): Promise<Conclusion> {
    const { journal } = this.#context;
    const { key, role, task } = this.#work;
    const isResumed = !this.#conversation.isNew && (journal.history.attempts.get(key) ?? 0) > 1;
    let next: Next = isResumed ? this.#restate("resumed") : { say: task };
    try {
      while ("say" in next) {
        await this.#sitOutWait();
        journal.append({ type: "activity", role, text: "thinking", step: key });
        next = await this.#after(await this.#conversation.say(next.say));
      }
      return next.end;
    } finally {
      await this.#conversation.stopAgent();
    }
  }

  #hasNews(): boolean {
    return this.#repetition.isRepeating || this.#conversation.hasUnheardNotes || this.#conversation.needsOtherModel;
  }

  async #after(turn: Turn): Promise<Next> {
    const { journal, say } = this.#context;
    const { role } = this.#work;
    this.#hasWorked ||= turn.replies > 0;
    this.#faultCounts.replied(turn.replies);
    const fault = this.#contextWatch.thrashIn(turn) ?? turn.fault;
    if (fault) return this.#recover(fault, turn);
    if (this.#contextWatch.handoff) return this.#startAfresh("its context was full");

    if (!turn.interrupted) {
      const reminder = await this.#reminders.after(turn);
      if (reminder === "exhausted") return this.#conversation.hasUnheardNotes ? { say: "" } : { end: "unfinished" };
      if (!reminder && !this.#conversation.hasUnheardNotes) return { end: "finished" };
      if (!turn.compacted) return { say: reminder?.text ?? "" };
    }
    if (turn.compacted) return this.#restate("compacted");
    if (this.#contextWatch.isDue(turn)) {
      this.#contextWatch.handoff = {};
      return { say: say("context-full") };
    }
    const repeated = this.#repetition.take();
    if (!repeated) return { say: this.#conversation.hasUnheardNotes ? "" : say("interrupted") };
    journal.append({
      type: "activity",
      role,
      step: this.#work.key,
      text: `${repeated.isHopeless ? "stopped" : "nudged"}: repeating ${repeated.call}`,
    });
    return repeated.isHopeless ? { end: "unfinished" } : { say: say("nudge", { call: repeated.call }) };
  }

  async #recover(fault: Fault, turn: Turn): Promise<Next> {
    if (fault.kind === "reserve" && this.#hasWorked) return { end: "out-of-money" };
    const { journal, clock, say } = this.#context;
    const { role } = this.#work;
    const { spare } = modelsOf(journal.history, role, clock.now());
    // A fallback may run out during a turn, and a fault of the fallback says nothing about the first model.
    const canFallBack = spare !== undefined && spare !== this.#conversation.lastModel;
    const remedy = sortFault(fault, {
      ...this.#faultCounts.met(fault),
      now: clock.now(),
      deadline: journal.history.deadline,
      everAnswered: journal.history.spend.rows.length > 0,
      canFallBack,
    });
    const { reason } = remedy;
    if (!("at" in remedy)) {
      if (remedy.do === "pause") throw new Paused(reason);
      this.#faultCounts.wasReset();
      return this.#startAfresh(reason);
    }
    if (remedy.onFallback && spare) {
      journal.append({ type: "fell-back", role, from: this.#conversation.lastModel, to: spare, reason });
    } else {
      journal.append({ type: "waiting", until: remedy.at, reason, step: this.#work.key });
    }
    if (fault.kind === "agent") return this.#restate("resumed");
    return turn.compacted ? this.#restate("compacted") : { say: say("interrupted") };
  }

  /** After a crash or a compaction there is no knowing what the conversation kept, so it is told everything again. */
  #restate(prompt: string): Next {
    this.#conversation.forgetNotes();
    return { say: this.#context.say(prompt, { task: this.#work.task }) };
  }

  async #startAfresh(reason: string): Promise<Next> {
    const written = this.#contextWatch.handoff?.written;
    this.#contextWatch.handoff = undefined;
    return { say: await this.#conversation.startAfresh(reason, written) };
  }

  /** The wait is read from the journal, so one that a restart broke off goes on. */
  async #sitOutWait(): Promise<void> {
    const { journal, clock, signal } = this.#context;
    signal.throwIfAborted();
    const { activities, deadline } = journal.history;
    const step = this.#work.key;
    const waiting = waitOf(activities, step);
    if (!waiting || waiting.until <= clock.now()) return;
    const objection = objectionToWait(waiting, clock.now(), deadline);
    if (objection) throw new Paused(objection);
    // After a resume, `status` must be told of the wait again.
    if (activities.latest.get(step) !== waiting)
      journal.append({ type: "waiting", until: waiting.until, reason: waiting.reason, step });
    await clock.waitUntil(waiting.until, signal);
  }
}
