import { z } from "zod";
import { batchesOf } from "../domain/agenda.ts";
import type { Evaluator } from "../domain/crew.ts";
import { AppFailure } from "../domain/errors.ts";
import { Review, reviewOf } from "../domain/rounds.ts";
import type { Spec } from "../domain/spec.ts";
import { inspect } from "./inspection.ts";
import { criteriaInspection, disputesInspection, journeysInspection, questionsNow } from "./inspections.ts";
import { reviewMarkdown } from "./markdown.ts";
import { replayStored } from "./replaying.ts";
import { currentRound, verdictOn, type Workshop } from "./workshop.ts";

export function evaluator(shop: Workshop): Evaluator {
  const { journal } = shop;
  return {
    review: (key, { spec, build }) =>
      journal.step(key, Review, async () => {
        const { number: round, checkpoint } = currentRound(shop);
        if (checkpoint !== build.checkpoint) journal.append({ type: "built", round, ...build });
        try {
          if (!build.startFailure) await test(shop, key, spec, build.checkpoint);
        } catch (error) {
          if (!(error instanceof AppFailure)) throw error;
          journal.append({ type: "built", round, checkpoint: build.checkpoint, startFailure: error.message });
        }
        const { ledger, settings } = journal.history;
        const verdict = verdictOn(shop, currentRound(shop));
        shop.publish(
          `round-${round}/review.md`,
          reviewMarkdown(ledger, currentRound(shop), verdict, settings.thresholds),
        );
        journal.append({ type: "round-reviewed", round });
        return reviewOf(round, build, verdict);
      }),
  };
}

/** One round of QA. What needs no model comes first, so that the model is asked only what is left. */
async function test(shop: Workshop, key: string, spec: Spec, checkpoint: string): Promise<void> {
  await replayStored(shop, checkpoint);
  const disputes = currentRound(shop).handover?.disputes ?? [];
  if (disputes.length > 0) await inspect(shop, `${key}/disputes`, checkpoint, disputesInspection(shop, spec, disputes));

  const batches = await shop.journal.step(`${key}/batches`, z.array(z.array(z.string())), async () =>
    batchesOf(questionsNow(shop)),
  );
  for (const [index, subjects] of batches.entries()) {
    await inspect(shop, `${key}/batch-${index + 1}`, checkpoint, criteriaInspection(shop, spec, subjects));
  }
  await inspect(shop, `${key}/journeys`, checkpoint, journeysInspection(shop, spec));
}
