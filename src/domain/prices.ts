import { z } from "zod";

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
  "claude-opus-5-6": { input: 4, output: 20, cacheRead: 0.2 },
  "claude-sonnet-5-6": { input: 2, output: 10, cacheRead: 0.1 },
  "claude-opus-4-6": { input: 5, output: 25 },
  "claude-opus-4-5": { input: 5, output: 25 },
  "claude-sonnet-4-6": { input: 3, output: 15 },
  "claude-sonnet-4-5": { input: 3, output: 15 },
  "claude-haiku-4-5": { input: 1, output: 5 },
};

/** A model with no price gets the dearest known one, so that the cap errs on the side of the user's money. */
export function priceOf(model: string, own: Readonly<Record<string, Price>>): { price: Price; estimated: boolean } {
  const table = new Map(Object.entries({ ...KNOWN_PRICES, ...own }));
  const price = table.get(model) ?? table.get(model.replace(/-\d{8}$|\[1m\]$/, ""));
  if (price) return { price, estimated: false };
  const dearest = [...table.values()].reduce((most, next) => (next.output > most.output ? next : most));
  return { price: dearest, estimated: true };
}

export function costOf(usage: Usage, { input, output, cacheRead, cacheWrite, cacheWriteHour }: Price): number {
  const rates: Usage = {
    input,
    output,
    cacheRead: cacheRead ?? input * 0.1,
    cacheWrite: cacheWrite ?? input * 1.25,
    cacheWriteHour: cacheWriteHour ?? input * 2,
  };
  return KINDS.reduce((usd, kind) => usd + usage[kind] * rates[kind], 0) / 1e6;
}

export function addUsage(base: Usage, more: Usage, sign: 1 | -1 = 1): Usage {
  const sum = { ...base };
  for (const kind of KINDS) sum[kind] += sign * more[kind];
  return sum;
}
