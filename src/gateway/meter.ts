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

const CHARACTERS_PER_TOKEN = 4;
const RECORD_EVERY_TOKENS = 500;
const TOKENS_PER_PICTURE = 1600;

/** For a server that does not count. A picture costs far less than its base64 would as text. */
export function guessPromptTokens(body: string): number {
  const texts = body.split(/"data":\s*"[\w+/=]{1000}[^"]*"/);
  return Math.ceil(Buffer.byteLength(texts.join("")) / CHARACTERS_PER_TOKEN) + (texts.length - 1) * TOKENS_PER_PICTURE;
}

/** Counts one reply's tokens, and records them as they arrive so that a crash in mid-reply forgets next to none. */
export class Meter {
  #usage = NO_USAGE;
  #recorded = NO_USAGE;
  #streamedCharacters = 0;
  #outputIsFinal = false;
  #closed = false;
  readonly #record: (usage: Usage, isGuess: boolean) => void;
  readonly #guessPrompt: () => number;

  /** `record` gets what was used since it was last called. */
  constructor(record: (usage: Usage, isGuess: boolean) => void, guessPrompt: () => number) {
    this.#record = record;
    this.#guessPrompt = guessPrompt;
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
    const cacheWriteHour = wire.cache_creation?.ephemeral_1h_input_tokens ?? before.cacheWriteHour;
    const cacheWrites = wire.cache_creation_input_tokens || before.cacheWrite + before.cacheWriteHour;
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

  /** Call before passing on each piece of a stream. */
  keepUp(): void {
    const behind = this.#total().output - this.#recorded.output;
    if (this.#recorded === NO_USAGE || this.#outputIsFinal || behind >= RECORD_EVERY_TOKENS) this.#flush(false);
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    // No reply comes of no prompt. Left at zero, it would let a run pass its cap many times over.
    const isPromptUncounted = this.promptTokens === 0 && this.#total().output > 0;
    if (isPromptUncounted) this.#usage = { ...this.#usage, input: this.#guessPrompt() };
    this.#flush(isPromptUncounted || !this.#outputIsFinal);
  }

  #total(): Usage {
    const guess = Math.ceil(this.#streamedCharacters / CHARACTERS_PER_TOKEN);
    return this.#outputIsFinal ? this.#usage : { ...this.#usage, output: Math.max(this.#usage.output, guess) };
  }

  #flush(isGuess: boolean): void {
    const total = this.#total();
    const added = addUsage(total, this.#recorded, -1);
    // That the total is a guess is news even when the guess is already recorded.
    const isNews = isGuess && this.#recorded !== NO_USAGE;
    if (!isNews && Object.values(added).every((tokens) => tokens === 0)) return;
    this.#recorded = total;
    this.#record(added, isGuess);
  }
}
