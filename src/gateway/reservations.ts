import { EventEmitter, once } from "node:events";
import { costOf, NO_USAGE, type Price } from "../domain/settings/prices.ts";
import type { MessagesRequest } from "./anthropic/request.ts";
import type { Meter } from "./meter.ts";

/** Code, numbers and large pictures take more tokens than the guess, which is made for prose. */
const PROMPT_MARGIN = 2;

/**
 * Money set aside for the replies in flight. A request goes out only while some of the cap would be left even if each
 * of those cost all that it can. So a run passes its cap by one reply at most, however many conversations it has.
 */
export class Reservations {
  readonly #held = new Set<() => number>();
  readonly #releases = new EventEmitter().setMaxListeners(0);
  readonly #unspent: () => number;

  constructor(unspent: () => number) {
    this.#unspent = unspent;
  }

  /** Whether they take all that is left. The money is not spent yet, so this is a reason to wait and not to refuse. */
  get takeAll(): boolean {
    return this.#held.size > 0 && [...this.#held].reduce((usd, most) => usd + most(), 0) >= this.#unspent();
  }

  /** `most` gives the dollars that a reply may still cost. Returns what releases them. */
  reserve(most: () => number): () => void {
    this.#held.add(most);
    return () => {
      this.#held.delete(most);
      this.#releases.emit("release");
    };
  }

  /** Those who wait are woken in the order in which they came. */
  async nextRelease(signal: AbortSignal): Promise<void> {
    await once(this.#releases, "release", { signal });
  }
}

/** The cost of the longest reply that the request allows, with none of its prompt in the cache, less what is recorded. */
export function mostStillToPay(asked: MessagesRequest, meter: Meter, priceAt: (promptTokens: number) => Price): number {
  const uncounted = meter.promptTokens > 0 ? 0 : asked.guessPrompt() * PROMPT_MARGIN;
  const output = Math.max(0, asked.maxTokens - meter.recorded.output);
  const price = priceAt(meter.promptTokens + uncounted);
  const kinds = ["input", asked.asksForHourCache ? "cacheWriteHour" : "cacheWrite"];
  return Math.max(...kinds.map((kind) => costOf({ ...NO_USAGE, output, [kind]: uncounted }, price)));
}
