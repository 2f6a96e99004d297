import type { AgentContext, Assignment } from "../assignment.ts";
import type { Turn } from "../backend.ts";

const MOST_REMINDERS = 3;
/** A role that does this much work on a reminder was right to be sent on, and gets further ones. */
const REPLIES_OF_REAL_WORK = 10;
const MOST_REMINDERS_IN_ALL = 12;
const ASKS_OR_WAITS = /[?？][\s*_)）"”]*$|\b(I('ll| will| shall) wait|I('m| am) waiting)\b[^\n]*$/;

/** Sends on a role that ends its turn too soon, a bounded number of times. */
export class Reminders {
  readonly #context: AgentContext;
  readonly #work: Assignment;
  #inARow = 0;
  #inAll = 0;
  #wasToldToDecide = false;

  constructor(context: AgentContext, work: Assignment) {
    this.#context = context;
    this.#work = work;
  }

  /** Nothing, once the role's work is in. */
  async after({ replies, lastWords }: Turn): Promise<{ text: string } | "exhausted" | undefined> {
    const text = await this.#work.reminder();
    if (!text) return this.#toDecide(lastWords);
    this.#inARow = replies >= REPLIES_OF_REAL_WORK ? 1 : this.#inARow + 1;
    this.#inAll += 1;
    return this.#inARow > MOST_REMINDERS || this.#inAll > MOST_REMINDERS_IN_ALL ? "exhausted" : { text };
  }

  /** A role with no tool to hand in its work has only its last words to show that it has not finished. */
  #toDecide(lastWords: string): { text: string } | undefined {
    if (this.#work.tools.length > 0 || this.#wasToldToDecide) return undefined;
    this.#wasToldToDecide = ASKS_OR_WAITS.test(lastWords.trim().slice(-500));
    return this.#wasToldToDecide ? { text: this.#context.say("unattended") } : undefined;
  }
}
