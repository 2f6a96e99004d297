import { z } from "zod";
import type { Evaluator } from "../../domain/ports/crew.ts";
import { batchesOf } from "../../domain/qa/open-questions.ts";
import { brokenTests } from "../../domain/qa/repository.ts";
import { Review, reviewOf } from "../../domain/qa/stopping.ts";
import { evidenceOn, roundInWorkspace } from "../../domain/state/ledger.ts";
import { AppFailure, Paused } from "../../domain/util/errors.ts";
import { bullets, reviewMarkdown } from "../../domain/views/documents.ts";
import { sweep } from "../../sweep/sweep.ts";
import { announce, currentRound, currentSpec, verdictOn, type Workshop } from "../context.ts";
import { answerProposal } from "../contracts.ts";
import { replayStored } from "../replay-checks.ts";
import { adoptCriteria } from "./adopt-criteria.ts";
import { inspect } from "./run-evaluator.ts";
import { criteriaInspection, disputesInspection, journeysInspection, questionsNow } from "./tasks.ts";

/** Stands for an app that the run did not build. */
export const AS_GIVEN = "as-given";

const MOST_STARTS = 3;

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
        if (!startFailure && settings.parts.evaluator) await testPatiently(shop, key, checkpoint);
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

/** This checkpoint has started before, so one failure to start it is more likely the machine's than the app's. */
async function testPatiently(shop: Workshop, key: string, checkpoint: string): Promise<void> {
  await shop.copies.sourceOf(checkpoint).catch((error: unknown) => {
    if (!(error instanceof AppFailure)) throw error;
    throw new Paused(`A build that installed before does not now. Check the network, then resume.\n${error.message}`);
  });
  for (let attempt = 1; ; attempt++) {
    try {
      return await test(shop, key, checkpoint);
    } catch (error) {
      if (!(error instanceof AppFailure)) throw error;
      if (attempt === MOST_STARTS)
        return shop.journal.append({ type: "start-failed", round: currentRound(shop).number, log: error.message });
    }
  }
}

/** One round of QA. What needs no model comes first, so that the model is asked only what is left. */
async function test(shop: Workshop, key: string, checkpoint: string): Promise<void> {
  const spec = currentSpec(shop);
  const { handover, stage } = currentRound(shop);
  const base = shop.journal.history.start.repository?.base;
  if (base) shop.publish("changed-files.md", bullets(await shop.checkpoints.changes(base, checkpoint)));
  await replayStored(shop, checkpoint);
  await testOnce(shop, checkpoint);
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

async function testOnce(shop: Workshop, checkpoint: string): Promise<void> {
  const { ledger } = shop.journal.history;
  const { baseline } = ledger;
  if (!baseline?.commands.length || evidenceOn(ledger, checkpoint).tests) return;
  announce(shop, "running the repository's own tests");
  const first = await shop.copies.runTests(checkpoint, baseline.commands);
  // A test that fails now and then is not the change's doing.
  const second =
    brokenTests(baseline, first).length > 0 ? await shop.copies.runTests(checkpoint, baseline.commands) : first;
  const passed = [...new Set([...first.passed, ...second.passed])];
  const run = { passed, failed: second.failed.filter((name) => !passed.includes(name)), log: second.log };
  shop.journal.append({ type: "tested", checkpoint, run });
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
