import { randomUUID, type UUID } from "node:crypto";
import type { Journal } from "../journal/journal.ts";
import type { AgentContext, Assignment } from "./assignment.ts";
import type { Agent, Turn, Watchers } from "./backend.ts";
import { startAgent } from "./claude/agent.ts";
import { modelsOf } from "./recovery/fallback.ts";
import { harnessHandoff } from "./recovery/handoff.ts";
import { openTranscript, type Transcript } from "./transcript.ts";

/** How many of the user's notes each session has had. After a restart nobody knows, and all are given again. */
const notesHeard = new WeakMap<Journal, Map<string, number>>();

/** A role's conversation during one assignment, across the processes and sessions that carry it. */
export class Conversation {
  /** The model of the latest turn. */
  lastModel = "";
  readonly #context: AgentContext;
  readonly #work: Assignment;
  readonly #watchers: Watchers;
  readonly #transcript: Transcript;
  readonly #heard: Map<string, number>;
  #session: string;
  #isNew: boolean;
  #agent?: Agent;
  /** The first message that an outage left unanswered. Each retry goes back to it, so that retries do not pile up. */
  #unanswered?: { id: UUID; heard: number };

  constructor(context: AgentContext, work: Assignment, watchers: Watchers) {
    const { journal } = context;
    this.#context = context;
    this.#work = work;
    this.#watchers = watchers;
    this.#transcript = openTranscript(context, work);
    this.#heard = notesHeard.get(journal) ?? new Map();
    notesHeard.set(journal, this.#heard);
    const known = journal.history.sessions.get(work.conversation);
    this.#session = known ?? randomUUID();
    this.#isNew = !known;
    if (!known) journal.append(this.#started());
  }

  get isNew(): boolean {
    return this.#isNew;
  }

  get hasUnheardNotes(): boolean {
    return this.#context.journal.history.notes.length > (this.#heard.get(this.#session) ?? 0);
  }

  /** Whether the role is on the fallback model when it is time to try the first again. */
  get needsOtherModel(): boolean {
    return this.#agent !== undefined && this.lastModel !== this.#model();
  }

  /** For a conversation that may no longer hold them. */
  forgetNotes(): void {
    this.#heard.delete(this.#session);
  }

  /** Says a text, and after it every note that this conversation has not had. */
  async say(text: string): Promise<Turn> {
    if (this.needsOtherModel) await this.stopAgent();
    const briefing = this.#isNew ? this.#work.briefing : undefined;
    this.#agent ??= await this.#start();
    const { notes } = this.#context.journal.history;
    const news = notes.slice(this.#heard.get(this.#session) ?? 0).map((note) => `- ${note.text}`);
    const said =
      news.length > 0 ? `${text}\n\n${this.#context.say("steering", { notes: news.join("\n") })}`.trim() : text;
    const message = { id: randomUUID(), heard: notes.length };
    this.#heard.set(this.#session, notes.length);
    if (briefing) this.#transcript.said(briefing);
    this.#transcript.said(said);

    const turn = await this.#agent.takeTurn(said, message.id, briefing);
    const isFruitless = turn.fault && turn.fault.kind !== "agent" && turn.replies === 0 && !turn.usedTools;
    this.#unanswered = isFruitless ? (this.#unanswered ?? message) : undefined;
    if (turn.fault) await this.stopAgent();
    return turn;
  }

  /** Leaves this session for a fresh one, and returns the words that open it. */
  async startAfresh(reason: string, written?: string): Promise<string> {
    const { journal, say, publish } = this.#context;
    const { conversation, role, task, key } = this.#work;
    await this.stopAgent();
    const facts = await this.#work.handoff();
    const markdown = written ?? harnessHandoff(facts, journal.history.handoffs.get(conversation));
    publish(`handoffs/${conversation}.md`, markdown);
    this.#session = randomUUID();
    this.#isNew = true;
    this.#unanswered = undefined;
    // One line of the journal holds both, so a session that is lost before its first reply still has its handoff.
    journal.append(
      { type: "handoff-written", conversation, role, by: written ? "agent" : "harness", markdown },
      this.#started(),
      { type: "activity", role, text: `starting afresh: ${reason}`, step: key },
    );
    return say("taking-over", { reason, handoff: written ? `${written}\n\n${facts}` : markdown, task });
  }

  /** Ends the agent's process. The next `say` starts another. */
  async stopAgent(): Promise<void> {
    const agent = this.#agent;
    this.#agent = undefined;
    await agent?.stop();
  }

  async #start(): Promise<Agent> {
    this.lastModel = this.#model();
    const session = { id: this.#session, isNew: this.#isNew, rewindTo: this.#unanswered?.id };
    if (this.#unanswered) this.#heard.set(this.#session, this.#unanswered.heard);
    this.#isNew = false;
    return startAgent(this.#context, this.#work, {
      model: this.lastModel,
      session,
      shouldInterrupt: this.#watchers.shouldInterrupt,
      onEvent: (event) => {
        this.#transcript.heard(event);
        this.#watchers.onEvent(event);
      },
    });
  }

  #model(): string {
    return modelsOf(this.#context.journal.history, this.#work.role, this.#context.clock.now()).model;
  }

  #started() {
    const { conversation: name, role, key } = this.#work;
    return { type: "conversation-started", name, role, session: this.#session, step: key } as const;
  }
}
