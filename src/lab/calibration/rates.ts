import { sum } from "../arithmetic.ts";

/** A share of cases, with its 95% interval. */
export interface Rate {
  count: number;
  of: number;
  value: number;
  low: number;
  high: number;
}

/** The cases of one family of apps. Its criteria and repeats are not independent of each other. */
export interface Cluster {
  count: number;
  of: number;
}

const Z = 1.96;

/**
 * Wilson's interval, on no more cases than there are `distinct` ones, and on fewer where the clusters differ by more
 * than chance (Kish's design effect). Nothing where there are no cases.
 */
export function rateOf(clusters: Cluster[], distinct: number): Rate | undefined {
  const [count, of] = [sum(clusters.map((each) => each.count)), sum(clusters.map((each) => each.of))];
  if (of === 0) return undefined;
  const value = count / of;
  const squares = sum(clusters.map((each) => (each.count - value * each.of) ** 2));
  const variance = clusters.length > 1 ? ((clusters.length / (clusters.length - 1)) * squares) / of ** 2 : 0;
  const cases = Math.min(distinct, variance > 0 ? (value * (1 - value)) / variance : of);
  const widening = Z ** 2 / cases;
  const centre = (value + widening / 2) / (1 + widening);
  const half = (Z * Math.sqrt((value * (1 - value)) / cases + widening / (4 * cases))) / (1 + widening);
  return { count, of, value, low: count === 0 ? 0 : centre - half, high: count === of ? 1 : centre + half };
}

/** F1 rises with the share of catches among catches, misses and false alarms, so it takes that share's interval. */
export function f1Of({ count, of, value, low, high }: Rate): Rate {
  const toF1 = (share: number): number => (2 * share) / (1 + share);
  return { count: 2 * count, of: of + count, value: toF1(value), low: toF1(low), high: toF1(high) };
}
