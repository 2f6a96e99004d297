import { dollars } from "../../domain/state/spend.ts";
import { counted, duration } from "../../domain/util/text.ts";
import type { Plan } from "./plan.ts";
import type { Measures, VariantComparison } from "./results.ts";
import { type Estimate, fewestRuns } from "./statistics.ts";

// The words and figures that the terminal and the report share.

type Format = (value: number) => string;

export const percent: Format = (share) => `${Math.round(share * 100)}%`;

const signed =
  (format: Format): Format =>
  (value) => {
    const size = format(Math.abs(value));
    return size === format(0) ? size : `${value < 0 ? "−" : "+"}${size}`;
  };

const tenths: Format = (value) => value.toFixed(1);
const cents: Format = (usd) => dollars(Number(usd.toFixed(2)));

export const LEVELS: Record<keyof Measures, Format> = {
  quality: percent,
  costUsd: cents,
  activeMs: duration,
  score: tenths,
};
export const DIFFERENCES: Record<keyof Measures, Format> = {
  quality: signed((share) => String(Math.round(share * 100))),
  costUsd: signed(cents),
  activeMs: signed(duration),
  score: signed(tenths),
};

export function intervalText({ interval }: Estimate, format: Format): string {
  return interval ? `${format(interval[0])} to ${format(interval[1])}` : "no interval";
}

/** Keeps "1 min 5 s" on one line of a page. */
export const unbroken = (text: string): string => text.replaceAll(" ", "\u00a0");

export const subjectOf = ({ part, variant }: VariantComparison): string => part ?? variant;

export function shapeOf({ briefs, variants, repeats }: Plan): string {
  const factors = [counted(briefs.length, "brief"), counted(variants.length, "variant"), counted(repeats, "repeat")];
  return `${factors.join(" × ")} = ${counted(briefs.length * variants.length * repeats, "cell")}`;
}

/** Said before any money is spent on a study that could not make a call. */
export function whyNoCall({ briefs, variants, repeats }: Plan): string | undefined {
  if (variants.length === 1) return "There is one variant, so nothing is compared.";
  const needed = Math.ceil(fewestRuns(variants.length - 1) / (2 * briefs.length));
  return repeats < needed
    ? `With ${counted(repeats, "repeat")}, this study cannot call any difference. That takes at least ${needed}.`
    : undefined;
}
