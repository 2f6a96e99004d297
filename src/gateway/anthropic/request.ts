import { z } from "zod";
import { parseJson } from "../../domain/util/json.ts";
import { CHARACTERS_PER_TOKEN } from "../meter.ts";

const TOKENS_PER_PICTURE = 1600;
/** The most that any model writes in one reply. */
const LONGEST_REPLY = 128_000;

const Body = z.object({ model: z.string(), max_tokens: z.number().nonnegative().catch(LONGEST_REPLY) });

/** What the gateway must know of a request to price it. */
export interface MessagesRequest {
  model: string;
  maxTokens: number;
  /** Decides the price of cache writes where the service does not say how long they last. */
  asksForHourCache: boolean;
  guessPrompt(): number;
}

export function readRequest(body: string): MessagesRequest | undefined {
  const parsed = parseJson(body, Body);
  if (!parsed) return undefined;
  let promptTokens: number | undefined;
  return {
    model: parsed.model,
    maxTokens: parsed.max_tokens,
    // Inside a text these quotes would be escaped.
    asksForHourCache: /"ttl":\s*"1h"/.test(body),
    guessPrompt: () => (promptTokens ??= guessPromptTokens(body)),
  };
}

/** A picture costs far less than its base64 would as text. */
function guessPromptTokens(body: string): number {
  const texts = body.split(/"data":\s*"[\w+/=]{1000}[^"]*"/);
  return Math.ceil(Buffer.byteLength(texts.join("")) / CHARACTERS_PER_TOKEN) + (texts.length - 1) * TOKENS_PER_PICTURE;
}
