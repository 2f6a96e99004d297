import { z } from "zod";
import { namesRegion, plainModelName } from "./model-names.ts";

const tokens = z.number();
export const Usage = z.object({
  input: tokens,
  output: tokens,
  cacheRead: tokens,
  cacheWrite: tokens,
  cacheWriteHour: tokens,
});
export type Usage = z.infer<typeof Usage>;
export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cacheWriteHour: 0 };
const KINDS = Usage.keyof().options;

/** Dollars for a million tokens of each kind. */
const dollars = z.number().nonnegative();
export const Price = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
  cacheWriteHour: dollars.optional(),
});
export type Price = z.infer<typeof Price>;

export const KNOWN_PRICES: Readonly<Record<string, Price>> = {
  "claude-fable-5-2": { input: 8, output: 40, cacheRead: 0.2 },
  "claude-fable-5-1": { input: 10, output: 50, cacheRead: 0.25 },
  "claude-fable-5": { input: 10, output: 50 },
  "claude-mythos-5-2": { input: 8, output: 40, cacheRead: 0.2 },
  "claude-mythos-5-1": { input: 10, output: 50, cacheRead: 0.25 },
  "claude-mythos-5": { input: 10, output: 50 },
  "claude-opus-5-6": { input: 4, output: 20, cacheRead: 0.2 },
  "claude-opus-5-5": { input: 4, output: 20, cacheRead: 0.2 },
  "claude-opus-5": { input: 5, output: 25 },
  "claude-opus-4-8": { input: 5, output: 25 },
  "claude-opus-4-7": { input: 5, output: 25 },
  "claude-opus-4-6": { input: 5, output: 25 },
  "claude-opus-4-5": { input: 5, output: 25 },
  "claude-opus-4-1": { input: 15, output: 75 },
  "claude-sonnet-5-6": { input: 2, output: 10, cacheRead: 0.1 },
  "claude-sonnet-5-5": { input: 2, output: 10, cacheRead: 0.1 },
  "claude-sonnet-5": { input: 2, output: 10 },
  "claude-sonnet-4-6": { input: 3, output: 15 },
  "claude-sonnet-4-5": { input: 3, output: 15 },
  "claude-haiku-5-5": { input: 0.1, output: 0.5 },
  "claude-haiku-4-5": { input: 1, output: 5 },
};

/** These prices apply to the whole of a request whose prompt is longer than `LONG_PROMPT_TOKENS`. */
const LONG_PROMPT_PRICES: Readonly<Record<string, Price>> = { "claude-haiku-5-5": { input: 0.5, output: 2.5 } };
const LONG_PROMPT_TOKENS = 100_000;

/** What Bedrock and Vertex charge for keeping requests in one region, on models since 4.5. */
const REGIONAL_PREMIUM = 1.1;

/**
 * A model with no price gets the dearest known rates, so that the cap errs on the side of the user's money.
 * The user's own prices are taken as they are.
 */
export function priceOf(
  model: string,
  own: Readonly<Record<string, Price>>,
  promptTokens = 0,
  isRegional = namesRegion(model),
): { price: Price; estimated: boolean } {
  const prices = { ...KNOWN_PRICES, ...(promptTokens > LONG_PROMPT_TOKENS && LONG_PROMPT_PRICES), ...own };
  const name = [model, plainModelName(model)].find((each) => Object.hasOwn(prices, each));
  const price = name === undefined ? undefined : prices[name];
  if (name !== undefined && price) {
    if (!isRegional || Object.hasOwn(own, name) || name === "claude-opus-4-1") return { price, estimated: false };
    const rates = ratesOf(price);
    for (const kind of KINDS) rates[kind] *= REGIONAL_PREMIUM;
    return { price: rates, estimated: false };
  }
  const known = Object.values(prices).map(ratesOf);
  const dearest = { ...NO_USAGE };
  for (const kind of KINDS) dearest[kind] = Math.max(...known.map((rates) => rates[kind]));
  return { price: dearest, estimated: true };
}

function ratesOf({ input, output, cacheRead, cacheWrite, cacheWriteHour }: Price): Usage {
  return {
    input,
    output,
    cacheRead: cacheRead ?? input * 0.1,
    cacheWrite: cacheWrite ?? input * 1.25,
    cacheWriteHour: cacheWriteHour ?? input * 2,
  };
}

/** Whether one return to a conversation after a pause saves more than it cost to cache it for an hour. */
export function hourCachePays(price: Price): boolean {
  const { cacheRead, cacheWrite, cacheWriteHour } = ratesOf(price);
  return cacheWrite - cacheRead > cacheWriteHour - cacheWrite;
}

export function costOf(usage: Usage, price: Price): number {
  const rates = ratesOf(price);
  return KINDS.reduce((usd, kind) => usd + usage[kind] * rates[kind], 0) / 1e6;
}

export function addUsage(base: Usage, more: Usage, sign: 1 | -1 = 1): Usage {
  const sum = { ...base };
  for (const kind of KINDS) sum[kind] += sign * more[kind];
  return sum;
}
