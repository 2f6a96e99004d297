import type { Tool } from "../../domain/ports/tool.ts";
import type { Role, Settings } from "../../domain/settings/settings.ts";
import type { Progress, Turn } from "../backend.ts";
import type { Fault } from "./faults.ts";
import { handoffTool } from "./handoff.ts";

/** This leaves room for a handoff in the smallest window, which is 200,000 tokens. */
const USUAL_RESET_LIMIT = 150_000;
const REPLIES_FOR_A_HANDOFF = 3;
/** A context that is full again within this many replies, a summary among them, left no room to work. */
const REPLIES_OF_A_REFILL = 3;
const MOST_REFILLS = 3;

/** Watches a role's context fill, and for a role that resets, collects its handoff. */
export class ContextWatch {
  /** The same from the first request on, so that the prompt's cached prefix holds. */
  readonly tools: Tool[];
  /** Set from when the role is asked for a handoff until a fresh conversation has taken over. */
  handoff?: { written?: string };
  readonly #resetAt: number;
  #replies = 0;
  #refills = 0;

  constructor({ roles }: Settings, role: Role) {
    const resets = roles[role]?.context === "reset";
    this.#resetAt = resets ? (roles[role]?.contextLimit ?? USUAL_RESET_LIMIT) : Number.POSITIVE_INFINITY;
    const accept = (markdown: string): boolean => {
      if (this.handoff) this.handoff.written = markdown;
      return this.handoff !== undefined;
    };
    this.tools = resets ? [handoffTool(accept)] : [];
  }

  /** Whether it is time to ask for a handoff or, once that is done, to stop waiting for it. */
  isDue({ replies, contextTokens }: Progress): boolean {
    if (!this.handoff) return contextTokens >= this.#resetAt;
    return this.handoff.written !== undefined || replies >= REPLIES_FOR_A_HANDOFF;
  }

  /** Call after every turn. Returns a fault if the context keeps filling with no work between. */
  thrashIn(turn: Turn): Fault | undefined {
    if (this.handoff) return undefined;
    this.#replies += turn.replies;
    if (!turn.compacted && !(turn.interrupted && this.isDue(turn))) return undefined;
    this.#refills = this.#replies <= REPLIES_OF_A_REFILL ? this.#refills + 1 : 0;
    this.#replies = 0;
    if (this.#refills < MOST_REFILLS) return undefined;
    this.#refills = 0;
    return { kind: "thrash", message: "the context fills again before any work is done" };
  }
}
