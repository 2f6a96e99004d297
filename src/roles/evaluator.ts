import { z } from "zod";
import { batchesOf } from "../domain/agenda.ts";
import type { Evaluator } from "../domain/crew.ts";
import { AppFailure } from "../domain/errors.ts";
import { evidenceOn, roundInWorkspace } from "../domain/ledger.ts";
import { Review, reviewOf } from "../domain/rounds.ts";
import { sweep } from "../sweep/sweep.ts";
import { adoptCriteria } from "./adoption.ts";
import { answerProposal } from "./contracts.ts";
import { inspect } from "./inspection.ts";
import { criteriaInspection, disputesInspection, journeysInspection, questionsNow } from "./inspections.ts";
import { reviewMarkdown } from "./markdown.ts";
import { replayStored } from "./replaying.ts";
import { announce, currentRound, currentSpec, verdictOn, type Workshop } from "./workshop.ts";

/** Stands for an app that the run did not build. */
export const AS_GIVEN = "as-given";

export function evaluator(shop: Workshop): Evaluator {
  const { journal } = shop;
  const { ledger, settings } = journal.history;
  return {
    adopt: (key, criteria) => adoptCriteria(shop, key, criteria.split("\n")),
    answer: (key, sprint, proposal) => answerProposal(shop, key, sprint, proposal),
    review: (key) =>
      journal.step(key, Review, async () => {
        const round = currentRound(shop).number;
        if (!currentRound(shop).checkpoint) {
          journal.append({ type: "built", round, checkpoint: roundInWorkspace(ledger)?.checkpoint ?? AS_GIVEN });
        }
        const { checkpoint = AS_GIVEN, startFailure } = currentRound(shop);
        try {
          if (!startFailure && settings.parts.evaluator) await test(shop, key, checkpoint);
        } catch (error) {
          if (!(error instanceof AppFailure)) throw error;
          journal.append({ type: "start-failed", round, log: error.message });
        }
        const verdict = verdictOn(shop, currentRound(shop));
        shop.publish(
          `round-${round}/review.md`,
          reviewMarkdown(ledger, currentRound(shop), verdict, settings.thresholds),
        );
        journal.append({ type: "round-reviewed", round });
        return reviewOf(round, verdict);
      }),
  };
}

/** One round of QA. What needs no model comes first, so that the model is asked only what is left. */
async function test(shop: Workshop, key: string, checkpoint: string): Promise<void> {
  const spec = currentSpec(shop);
  const { handover, stage } = currentRound(shop);
  await replayStored(shop, checkpoint);
  await sweepOnce(shop, checkpoint);
  if (handover?.disputes.length)
    await inspect(shop, `${key}/disputes`, checkpoint, disputesInspection(shop, spec, handover.disputes));

  const batches = await shop.journal.step(`${key}/batches`, z.array(z.array(z.string())), async () =>
    batchesOf(questionsNow(shop)),
  );
  for (const [index, subjects] of batches.entries()) {
    await inspect(shop, `${key}/batch-${index + 1}`, checkpoint, criteriaInspection(shop, spec, subjects));
  }
  if (stage?.scored !== false) await inspect(shop, `${key}/journeys`, checkpoint, journeysInspection(shop, spec));
}

async function sweepOnce(shop: Workshop, checkpoint: string): Promise<void> {
  const { ledger, settings } = shop.journal.history;
  if (evidenceOn(ledger, checkpoint).sweep || settings.sweepSeconds === 0) return;
  announce(shop, "sweeping for crashes and dead controls");
  const source = await shop.copies.sourceOf(checkpoint);
  const { findings } = await sweep({
    browser: shop.browser(),
    source,
    signal: shop.signal,
    maxSeconds: settings.sweepSeconds,
  });
  shop.journal.append({ type: "swept", checkpoint, findings });
}
