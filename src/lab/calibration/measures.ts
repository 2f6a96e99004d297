import { DIMENSIONS, type Dimension } from "../../domain/qa/rubric.ts";
import { mean } from "../arithmetic.ts";
import { type CriterionOutcome, isFlagged, type Scoring } from "./outcomes.ts";
import { f1Of, type Rate, rateOf } from "./rates.ts";

export interface Detection {
  caught: number;
  missed: number;
  falseAlarms: number;
  /** Criteria with no result, with a bug or without. */
  unverified: number;
  recall?: Rate;
  precision?: Rate;
  f1?: Rate;
  accuracy?: Rate;
}

export interface Leniency {
  /** Apps with known bugs whose functionality score met its threshold all the same. */
  letThrough?: Rate;
  dimensions: {
    dimension: Dimension;
    withBugs?: number;
    withoutBugs?: number;
    /** The mean of its score less the known one. Above 0 is kind. */
    bias?: number;
    known: number;
  }[];
}

export interface Consistency {
  /** Repeated criteria that were failed in one trial and not in another. */
  flipped?: Rate;
  /** The mean distance between the highest and the lowest of a repeated score. */
  scoreSpread?: number;
}

export function groupsOf<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

export const caseOf = (item: CriterionOutcome | Scoring): string =>
  `${item.app} ${"id" in item ? item.id : item.dimension}`;

function share<Item extends CriterionOutcome | Scoring>(
  items: Item[],
  counts: (item: Item) => boolean,
): Rate | undefined {
  const clusters = groupsOf(items, ({ family }) => family);
  return rateOf(
    clusters.map((cluster) => ({ count: cluster.filter(counts).length, of: cluster.length })),
    new Set(items.map(caseOf)).size,
  );
}

export function detectionOf(calls: CriterionOutcome[]): Detection {
  const isBug = ({ answer }: CriterionOutcome): boolean => !answer.passes;
  const isCaught = (call: CriterionOutcome): boolean => isBug(call) && isFlagged(call);
  const [bugs, flagged] = [calls.filter(isBug), calls.filter(isFlagged)];
  const caught = calls.filter(isCaught).length;
  const overlap = share([...new Set([...bugs, ...flagged])], isCaught);
  return {
    caught,
    missed: bugs.length - caught,
    falseAlarms: flagged.length - caught,
    unverified: calls.filter(({ standing }) => standing === "unverified").length,
    recall: share(bugs, isFlagged),
    precision: share(flagged, isBug),
    f1: overlap && f1Of(overlap),
    accuracy: share(calls, (call) => isFlagged(call) === isBug(call)),
  };
}

/** What an evaluator that passes everything would get on the same cases. */
export function passAllDetection(calls: CriterionOutcome[]): Detection {
  return detectionOf(calls.map((call) => ({ ...call, standing: "passed" })));
}

export function detectionByGroup(calls: CriterionOutcome[]): Record<string, Detection> {
  const names = [...new Set(calls.flatMap(({ answer }) => answer.groups ?? []))].sort();
  return Object.fromEntries(
    names.map((name) => [name, detectionOf(calls.filter(({ answer }) => answer.groups?.includes(name)))]),
  );
}

/** How far each score lies above the known one. */
export function scoreErrors(scorings: Scoring[]): number[] {
  return scorings.flatMap(({ given, known }) => (known === undefined ? [] : given - known));
}

export function leniencyOf(scorings: Scoring[]): Leniency {
  const onBuggyApps = scorings.filter(({ dimension, hasBugs }) => dimension === "functionality" && hasBugs);
  return {
    letThrough: share(onBuggyApps, ({ given, threshold }) => given >= threshold),
    dimensions: DIMENSIONS.map((dimension) => {
      const own = scorings.filter((each) => each.dimension === dimension);
      const meanWhere = (hasBugs: boolean): number | undefined =>
        mean(own.filter((each) => each.hasBugs === hasBugs).map(({ given }) => given));
      const errors = scoreErrors(own);
      return {
        dimension,
        withBugs: meanWhere(true),
        withoutBugs: meanWhere(false),
        bias: mean(errors),
        known: errors.length,
      };
    }),
  };
}

export function consistencyOf(calls: CriterionOutcome[], scorings: Scoring[]): Consistency {
  const repeated = <Item extends CriterionOutcome | Scoring>(items: Item[]): Item[][] =>
    groupsOf(items, caseOf).filter((group) => group.length > 1);
  const cases = repeated(calls);
  const flipped = new Set(cases.filter((group) => new Set(group.map(isFlagged)).size > 1).flat());
  const spreads = repeated(scorings)
    .map((group) => group.map(({ given }) => given))
    .map((scores) => Math.max(...scores) - Math.min(...scores));
  return {
    flipped: share(
      cases.flatMap((group) => group.slice(0, 1)),
      (call) => flipped.has(call),
    ),
    scoreSpread: mean(spreads),
  };
}
