import { z } from "zod";
import { addUsage, NO_USAGE, type Usage } from "../domain/settings/prices.ts";

const count = z.number().nonnegative().nullish();
export const WireUsage = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  cache_creation: z.object({ ephemeral_1h_input_tokens: count }).nullish(),
});
type WireUsage = z.infer<typeof WireUsage>;

export const CHARACTERS_PER_TOKEN = 4;
const RECORD_EVERY_TOKENS = 500;
/** About the pace of the larger models. */
const THINKING_TOKENS_PER_SECOND = 50;

export interface Metering {
  /** Gets what was used since it was last called. */
  record(usage: Usage, isGuess: boolean): void;
  /** For a server that does not count. */
  guessPrompt(): number;
  asksForHourCache: boolean;
  maxTokens: number;
  now(): number;
}

/** Counts one reply's tokens, and records them as they arrive so that a crash in mid-reply forgets next to none. */
export class Meter {
  #usage = NO_USAGE;
  #recorded = NO_USAGE;
  #streamedCharacters = 0;
  #hiddenTokens = 0;
  #thinking?: { since: number; streamedBefore: number };
  #outputIsFinal = false;
  #closed = false;
  #isSplitByLifetime = false;
  readonly #job: Metering;

  constructor(job: Metering) {
    this.#job = job;
  }

  get recorded(): Usage {
    return this.#recorded;
  }

  /** The size of the request, cached or not. */
  get promptTokens(): number {
    const { input, cacheRead, cacheWrite, cacheWriteHour } = this.#usage;
    return input + cacheRead + cacheWrite + cacheWriteHour;
  }

  /** The size of the conversation with this reply in it. */
  get contextTokens(): number {
    return this.promptTokens + this.#total().output;
  }

  /** The service's counts are totals for the reply so far. Only the last has the real output. */
  report(wire: WireUsage, isFinal: boolean): void {
    const before = this.#usage;
    const cacheWrites = wire.cache_creation_input_tokens || before.cacheWrite + before.cacheWriteHour;
    this.#isSplitByLifetime ||= wire.cache_creation != null;
    const cacheWriteHour =
      this.#job.asksForHourCache && !this.#isSplitByLifetime
        ? cacheWrites
        : (wire.cache_creation?.ephemeral_1h_input_tokens ?? before.cacheWriteHour);
    this.#usage = {
      input: wire.input_tokens || before.input,
      output: wire.output_tokens ?? before.output,
      cacheRead: wire.cache_read_input_tokens || before.cacheRead,
      cacheWrite: Math.max(0, cacheWrites - cacheWriteHour),
      cacheWriteHour,
    };
    // All zeros come from a server that does not count.
    const hasCounted = this.promptTokens + this.#usage.output > 0;
    this.#outputIsFinal = isFinal && wire.output_tokens != null && hasCounted;
  }

  streamed(characters: number): void {
    this.#streamedCharacters += characters;
  }

  /** Thinking whose text the service withholds, and of which it gives a rough count. */
  thought(tokens: number): void {
    this.#hiddenTokens += Math.max(0, tokens);
  }

  beginThinking(): void {
    this.#thinking = { since: this.#job.now(), streamedBefore: this.#streamedTokens() };
  }

  /** Thinking that brought neither text nor a count is paid for all the same, so it is guessed from the time it took. */
  endThinking(): void {
    if (this.#thinking?.streamedBefore === this.#streamedTokens()) {
      const seconds = Math.floor((this.#job.now() - this.#thinking.since) / 1000);
      this.thought(Math.min(seconds * THINKING_TOKENS_PER_SECOND, this.#job.maxTokens));
    }
    this.#thinking = undefined;
  }

  /** Call before passing on each piece of a stream. */
  keepUp(): void {
    const behind = this.#total().output - this.#recorded.output;
    if (this.#recorded === NO_USAGE || this.#outputIsFinal || behind >= RECORD_EVERY_TOKENS) this.#flush(false);
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.endThinking();
    // No reply comes of no prompt. Left at zero, it would let a run pass its cap many times over.
    const isPromptUncounted = this.promptTokens === 0 && this.#total().output > 0;
    if (isPromptUncounted) this.#usage = { ...this.#usage, input: this.#job.guessPrompt() };
    this.#flush(isPromptUncounted || !this.#outputIsFinal);
  }

  #streamedTokens(): number {
    return Math.ceil(this.#streamedCharacters / CHARACTERS_PER_TOKEN) + this.#hiddenTokens;
  }

  #total(): Usage {
    const guess = this.#streamedTokens();
    return this.#outputIsFinal ? this.#usage : { ...this.#usage, output: Math.max(this.#usage.output, guess) };
  }

  #flush(isGuess: boolean): void {
    const total = this.#total();
    const added = addUsage(total, this.#recorded, -1);
    // That the total is a guess is news even when the guess is already recorded.
    const isNews = isGuess && this.#recorded !== NO_USAGE;
    if (!isNews && Object.values(added).every((tokens) => tokens === 0)) return;
    this.#recorded = total;
    this.#job.record(added, isGuess);
  }
}
