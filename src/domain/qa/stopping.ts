import { z } from "zod";
import { roundsInPlay } from "../state/accepted-rounds.ts";
import { evidenceOn, type Ledger, type Round } from "../state/ledger.ts";
import { brokenTests } from "./repository.ts";
import type { Verdict } from "./verdict.ts";

export const Build = z.object({ checkpoint: z.string(), startFailure: z.string().optional() });
export type Build = z.infer<typeof Build>;

/** What a mode learns from one round of QA. The ledger has the details. */
export const Review = z.object({
  round: z.int(),
  passed: z.boolean(),
  criteriaPassed: z.int(),
  findingsFixed: z.int(),
  /** Left out when the round was not scored. */
  shortfall: z.number().optional(),
});
export type Review = z.infer<typeof Review>;

const PATIENCE = 3;

export function reviewOf(round: number, verdict: Verdict): Review {
  return {
    round,
    passed: verdict.passed,
    criteriaPassed: verdict.counts.passed,
    findingsFixed: verdict.fixed.length,
    shortfall: verdict.scores && verdict.shortfall,
  };
}

/** Why there should be no further round. Rounds up to `forgiven` are not held against the run. */
export function whyStop(reviews: readonly Review[], limit: number, forgiven = 0): string | undefined {
  if (reviews.length >= limit) return `the limit of ${limit} ${limit === 1 ? "round" : "rounds"} was reached`;
  const idle = reviews.slice(reviews.findLastIndex(beatsAllBefore) + 1).filter(({ round }) => round > forgiven);
  return idle.length >= PATIENCE ? `${PATIENCE} rounds made no progress` : undefined;
}

function beatsAllBefore(review: Review, index: number, reviews: readonly Review[]): boolean {
  const beats = (measure: (each: Review) => number, start: number): boolean =>
    measure(review) > Math.max(start, ...reviews.slice(0, index).map(measure));
  const unscored = Number.NEGATIVE_INFINITY;
  return (
    beats((each) => each.criteriaPassed, 0) ||
    beats((each) => each.findingsFixed, 0) ||
    beats((each) => (each.shortfall === undefined ? unscored : -each.shortfall), unscored)
  );
}

/** The rounds that could be delivered: those of the last stage and the one before them, if they hold the user's edits. */
export function candidateRounds(ledger: Ledger): Round[] {
  const { rounds, firstRoundWithEdits } = ledger;
  const lastStage = rounds.at(-1)?.stage?.key;
  const from = Math.max(
    rounds.findIndex(({ stage }) => stage?.key === lastStage),
    firstRoundWithEdits,
  );
  return roundsInPlay(ledger).filter(({ number, checkpoint }) => number >= from && checkpoint);
}

/** The round that passes most of the final checks, and the later on a tie. One that starts beats one that does not. */
export function bestRound(ledger: Ledger): Round | undefined {
  const merit = ({ checkpoint, startFailure }: Round): number => {
    const { results, tests } = evidenceOn(ledger, checkpoint);
    const passes = [...ledger.checks.keys()].filter((id) => results.get(id)?.status === "passed");
    return startFailure === undefined
      ? passes.length - brokenTests(ledger.baseline, tests).length
      : Number.NEGATIVE_INFINITY;
  };
  return candidateRounds(ledger).reduce<Round | undefined>(
    (best, round) => (best && merit(best) > merit(round) ? best : round),
    undefined,
  );
}
