import { z } from "zod";
import type { Ending, Referee } from "../domain/crew.ts";
import { AppFailure } from "../domain/errors.ts";
import { type Round, roundInWorkspace } from "../domain/ledger.ts";
import { bestRound, type Review, whyStop } from "../domain/rounds.ts";
import { counted } from "../domain/text.ts";
import type { Verdict } from "../domain/verdict.ts";
import { replayStored } from "./replaying.ts";
import { verdictOn, type Workshop } from "./workshop.ts";

export function referee(shop: Workshop): Referee {
  const { journal } = shop;
  const { history } = journal;
  const { ledger } = history;
  const passes = (round: Round | undefined): boolean => round !== undefined && verdictOn(shop, round).passed;
  const stopReason = (reviews: readonly Review[]): string | undefined =>
    whyStop(reviews, history.settings.rounds, history.roundsForgiven);

  return {
    async anotherRound(key, reviews) {
      // Only a decision to go on is recorded. One to stop is made again on a resume, under the limits that hold then.
      const isDecided = history.attempts.has(key);
      if (!isDecided && reviews.length > 0 && (passes(roundInWorkspace(ledger)) || stopReason(reviews))) return false;
      await journal.step(key, z.null(), async () => {
        journal.append({ type: "round-started", round: ledger.rounds.filter((round) => round.reviewed).length + 1 });
        return null;
      });
      return true;
    },

    async conclude(reviews): Promise<Ending> {
      if (!passes(roundInWorkspace(ledger)))
        await journal.step(`best-of-${reviews.length}`, z.null(), () => restoreBest(shop));
      const round = roundInWorkspace(ledger);
      const verdict = verdictOn(shop, round);
      if (verdict.passed) return { outcome: "passed", reason: `Round ${round?.number} met every criterion and score.` };
      const unmet = round?.startFailure ? "the app does not start" : whatIsUnmet(verdict);
      return {
        outcome: "failed",
        reason: `Stopped because ${stopReason(reviews)}. In round ${round?.number}, the best, ${unmet}.`,
      };
    },
  };
}

/** Later checks never ran on earlier rounds, so every round faces the final set before one is chosen. */
async function restoreBest(shop: Workshop): Promise<null> {
  const { ledger } = shop.journal.history;
  for (const { checkpoint, startFailure } of ledger.rounds.toReversed()) {
    if (!checkpoint || startFailure) continue;
    await shop.copies.keepOnly([checkpoint]);
    await replayStored(shop, checkpoint).catch((error: unknown) => {
      if (!(error instanceof AppFailure)) throw error;
    });
  }
  const best = bestRound(ledger);
  if (best?.checkpoint && best.checkpoint !== roundInWorkspace(ledger)?.checkpoint) {
    const replaced = await shop.checkpoints.restore(best.checkpoint);
    shop.journal.append({ type: "restored", round: best.number, replaced });
  }
  return null;
}

function whatIsUnmet({ counts, blockers, crashes, scores, shortfall }: Verdict): string {
  const criteria = (count: number): string => counted(count, "criterion", "criteria");
  return [
    counts.failed > 0 && `${criteria(counts.failed)} failed`,
    counts.unverified > 0 && `${criteria(counts.unverified)} went unverified`,
    blockers.length > 0 && `${counted(blockers.length, "blocking finding")} stayed open`,
    crashes.length > 0 && "the app crashed",
    shortfall > 0 && (scores ? "a score missed its threshold" : "no scores were given"),
  ]
    .filter(Boolean)
    .join(", ");
}
