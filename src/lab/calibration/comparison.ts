import jStat from "jstat";
import { mean } from "../arithmetic.ts";
import { caseOf, detectionOf, groupsOf, scoreErrors } from "./measures.ts";
import { type CriterionOutcome, callsIn, isRight, scoringsIn } from "./outcomes.ts";
import { type Results, resultsOf } from "./results.ts";
import type { Trial } from "./trials.ts";

/** Two evaluators on the same apps. */
export interface EvaluatorComparison {
  before: Results;
  after: Results;
  /** Criteria on which the second was right more often than the first, and less often. */
  gained: number;
  lost: number;
  /** How often a change that does nothing would gain at least so many of them. */
  chance: number;
  isBetter: boolean;
}

/** Only trials that both finished count, so that neither gains from an app that it skipped. */
export function compare(first: Trial[], second: Trial[]): EvaluatorComparison {
  const sharedWith = (trials: Trial[], others: Trial[]): Trial[] =>
    trials.filter(
      ({ specimen, repeat, state }) =>
        state && others.some((other) => other.state && other.specimen === specimen && other.repeat === repeat),
    );
  const [before, after] = [sharedWith(first, second), sharedWith(second, first)];
  const rightBefore = timesRight(before.flatMap(callsIn));
  const changes = [...timesRight(after.flatMap(callsIn))].map(([name, times]) => times - (rightBefore.get(name) ?? 0));
  const [gained, lost] = [changes.filter((change) => change > 0).length, changes.filter((change) => change < 0).length];
  const merits = meritsOf(before);
  const gains = meritsOf(after).map((merit, index) => merit - (merits[index] ?? 0));
  return {
    before: resultsOf(before),
    after: resultsOf(after),
    gained,
    lost,
    chance: chanceOfAtLeast(gained, gained + lost),
    isBetter: gains.every((gain) => gain >= 0) && gains.some((gain) => gain > 0),
  };
}

/** Higher is better in each. F1 alone could be bought by failing everything. */
function meritsOf(trials: Trial[]): number[] {
  const { f1, accuracy } = detectionOf(trials.flatMap(callsIn));
  const scoreError = mean(scoreErrors(trials.flatMap(scoringsIn)).map(Math.abs)) ?? 0;
  // With no bug and no alarm there is no F1, and nothing wrong.
  return [f1?.value ?? 1, accuracy?.value ?? 1, -scoreError];
}

function timesRight(calls: CriterionOutcome[]): Map<string, number> {
  return new Map(groupsOf(calls, caseOf).map((group) => [group.map(caseOf)[0] ?? "", group.filter(isRight).length]));
}

/** The sign test: of `tosses` of a fair coin, at least `heads`. */
export function chanceOfAtLeast(heads: number, tosses: number): number {
  return 1 - jStat.binomial.cdf(heads - 1, tosses, 0.5);
}
