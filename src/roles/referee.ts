import { z } from "zod";
import type { Referee, RoundDecision } from "../domain/ports/crew.ts";
import { improvementUnderWay } from "../domain/qa/improvements.ts";
import { startProblem } from "../domain/qa/start-failure.ts";
import { bestRound, candidateRounds, type Review, whyStop } from "../domain/qa/stopping.ts";
import { caveatFor } from "../domain/settings/target.ts";
import type { Stage } from "../domain/spec/stage.ts";
import { lacksFeature } from "../domain/state/builders.ts";
import { roundsDone } from "../domain/state/history.ts";
import { roundInWorkspace, stillDue } from "../domain/state/ledger.ts";
import type { Ending } from "../domain/state/outcome.ts";
import { passingEnd, verdictInWorkspace, whatIsUnmet, whatIsUntested } from "../domain/state/status.ts";
import { AppFailure, Paused } from "../domain/util/errors.ts";
import { noticeUserChanges, putBack } from "../workspace/user-changes.ts";
import { type BuildContext, verdictOn } from "./context.ts";
import { settleContract } from "./contracts.ts";
import { beginImprovement, settleImprovement, waiveUnprovedExtras } from "./improvements.ts";
import { replayStored } from "./replay-checks.ts";

const RecordedDecision = z.enum(["build", "retest", "stop"]);

export function referee(context: BuildContext): Referee {
  const { journal, history } = context;
  const { ledger } = history;
  const stopReason = (reviews: readonly Review[]): string | undefined =>
    whyStop(reviews, history.settings.rounds, Math.max(history.roundsForgiven, ...ledger.saved.keys()));

  const untested = (): string | undefined => whatIsUntested(history);

  function decide(reviews: readonly Review[], stage: Stage | undefined): RoundDecision {
    if (reviews.length === 0) {
      // The user may have dropped or waived all that a stage was for.
      if (!stage || stillDue(ledger, stage).length > 0 || !roundInWorkspace(ledger)) return "build";
      return stage.later.length > 0 ? "stop" : "retest";
    }
    const verdict = verdictOn(context, roundInWorkspace(ledger));
    const { passed, counts } = verdict;
    const needsRepair = verdict.needsRepair || lacksFeature(history.builders, verdict);
    const improvement = improvementUnderWay(ledger);
    // An improvement that was good enough has been accepted by now.
    if (improvement && !stopReason(reviews) && (passed || improvement.round > roundsDone(history))) return "build";
    // With no evaluator, a round is as good as it will get once it starts.
    const isDone = history.settings.parts.evaluator ? passed : !needsRepair;
    if (stopReason(reviews) || (isDone && !untested())) return "stop";
    if (history.start.target) return counts.unverified > 0 ? "retest" : "stop";
    return needsRepair || untested() ? "build" : "retest";
  }

  /** Pausing before the round is opened leaves the best work in the workspace, and lets a waiver end the run. */
  async function requireMeansToBuild(): Promise<void> {
    const limit = context.agents.limit(history.settings.parts.evaluator);
    if (!limit) return;
    if (ledger.handEdits.length === 0 && ledger.restored === undefined) await restoreBest(context, true);
    throw new Paused(limit.message);
  }

  return {
    settle: (key, sprint, last) => settleContract(context, key, sprint, last),

    async nextRound(key, reviews, stage) {
      if (!history.attempts.has(key)) {
        await noticeUserChanges(context.workspace);
        if (ledger.isRestoredForPause && ledger.handEdits.length === 0 && !verdictInWorkspace(history).passed) {
          await putBack(context.workspace, ledger.rounds.at(-1), { unlessEdited: true });
        }
        waiveUnprovedExtras(context);
        await settleImprovement(context, stopReason(reviews) !== undefined);
        if (reviews.length > 0 && !stage?.later.length)
          await beginImprovement(context, key, history.settings.rounds - reviews.length);
        const move = decide(reviews, stage);
        // The last stop is not recorded, so that a resume decides again under the limits and waivers that hold then.
        if (move === "stop" && !stage?.later.length) return move;
        if (move === "build" && ledger.rounds.length > 0) await requireMeansToBuild();
      }
      return journal.step(key, RecordedDecision, async () => {
        const move = decide(reviews, stage);
        if (move !== "stop") journal.append({ type: "round-started", round: roundsDone(history) + 1, stage });
        return move;
      });
    },

    async conclude(reviews): Promise<Ending> {
      const { target } = history.start;
      await noticeUserChanges(context.workspace);
      waiveUnprovedExtras(context);
      await settleImprovement(context, true);
      waiveUnprovedExtras(context, true);
      if (!verdictInWorkspace(history).passed) {
        await journal.step(`best-of-${ledger.rounds.length}`, z.null(), () => restoreBest(context));
      }
      const round = roundInWorkspace(ledger);
      const verdict = verdictInWorkspace(history);
      const unmet = round?.startFailure
        ? `the app ${startProblem(round.startFailure)}`
        : [whatIsUnmet(verdict), untested()].filter(Boolean).join(", ");
      const outcome = verdict.passed && !untested() ? "passed" : "failed";
      if (target) {
        const sentence =
          outcome === "passed" ? "Every criterion passed." : `${unmet[0]?.toUpperCase()}${unmet.slice(1)}.`;
        return { outcome, reason: [sentence, caveatFor(target)].filter(Boolean).join(" ") };
      }
      if (!history.settings.parts.evaluator && !round?.startFailure) {
        return { outcome: "built", reason: "The app starts. The evaluator is switched off, so nothing was tested." };
      }
      if (outcome === "passed") return passingEnd(history);
      return {
        outcome,
        reason: `Stopped because ${stopReason(reviews)}. In round ${round?.number}, ${round?.checkpoint === bestRound(ledger)?.checkpoint ? "the best" : "which the workspace holds"}, ${unmet}.${verdict.needsRepair || !verdict.counts.unverified ? "" : " `whetstone waive` sets aside what cannot be tested."}`,
      };
    },
  };
}

/** Later checks never ran on earlier rounds, so every round faces the final set before one is chosen. */
async function restoreBest(context: BuildContext, untilResumed?: boolean): Promise<null> {
  const { ledger } = context.history;
  for (const { checkpoint, startFailure } of candidateRounds(ledger).toReversed()) {
    if (!checkpoint || startFailure) continue;
    await context.testBed.copies.keepOnly([checkpoint]);
    await replayStored(context, checkpoint).catch((error: unknown) => {
      if (!(error instanceof AppFailure)) throw error;
    });
  }
  await putBack(context.workspace, bestRound(ledger), { untilResumed, unlessEdited: untilResumed });
  return null;
}
