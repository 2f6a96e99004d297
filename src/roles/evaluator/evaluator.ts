import { z } from "zod";
import type { Evaluator } from "../../domain/ports/crew.ts";
import { isExamined } from "../../domain/qa/doubts.ts";
import { batchesOf, type Question } from "../../domain/qa/open-questions.ts";
import { brokenTests } from "../../domain/qa/repository.ts";
import { Review, reviewOf } from "../../domain/qa/stopping.ts";
import { evidenceOn, roundInWorkspace } from "../../domain/state/ledger.ts";
import { forEachAtOnce } from "../../domain/util/concurrency.ts";
import { AppFailure, Paused } from "../../domain/util/errors.ts";
import { bullets, reviewMarkdown } from "../../domain/views/documents.ts";
import { announce, currentRound, currentSpec, type QaContext, verdictOn } from "../context.ts";
import { answerProposal } from "../contracts.ts";
import { keepingReady, replayStored } from "../replay-checks.ts";
import { adoptCriteria } from "./adopt-criteria.ts";
import { briefingOn } from "./briefing.ts";
import type { Subject } from "./run-evaluator.ts";
import { sweepOnce } from "./sweep-round.ts";
import {
  criteriaTask,
  disputesTask,
  earlyJourneysTask,
  hasUnread,
  journeysTask,
  looseEndsTask,
  questionsNow,
  withOthers,
  withScores,
} from "./tasks.ts";
import { runQaTask } from "./toolkit.ts";

/** Stands for an app that the run did not build. */
export const AS_GIVEN = "as-given";

const MOST_STARTS = 3;

export function evaluator(context: QaContext): Evaluator {
  const { history, journal } = context;
  const { ledger, settings } = history;
  return {
    adopt: (key, criteria) => adoptCriteria(context, key, criteria.split("\n")),
    answer: (key, sprint, proposal) => answerProposal(context, key, sprint, proposal),
    review: (key) =>
      journal.step(key, Review, async () => {
        const round = currentRound(context).number;
        if (!currentRound(context).checkpoint) {
          journal.append({ type: "built", round, checkpoint: roundInWorkspace(ledger)?.checkpoint ?? AS_GIVEN });
        }
        const { checkpoint = AS_GIVEN, startFailure } = currentRound(context);
        if (!startFailure && settings.parts.evaluator) await testPatiently(context, key, checkpoint);
        const verdict = verdictOn(context, currentRound(context));
        context.exchange.publish(
          `round-${round}/review.md`,
          reviewMarkdown(ledger, currentRound(context), verdict, settings.thresholds),
        );
        journal.append({ type: "round-reviewed", round });
        return reviewOf(round, verdict);
      }),
  };
}

/** This checkpoint has started before, so one failure to start it is more likely the machine's than the app's. */
async function testPatiently(context: QaContext, key: string, checkpoint: string): Promise<void> {
  await context.testBed.copies.sourceOf(checkpoint).catch((error: unknown) => {
    if (!(error instanceof AppFailure)) throw error;
    throw new Paused(`A build that installed before does not now. Check the network, then resume.\n${error.message}`);
  });
  for (let attempt = 1; ; attempt++) {
    try {
      return await keepingReady(context, checkpoint, () => test(context, key, checkpoint));
    } catch (error) {
      if (!(error instanceof AppFailure)) throw error;
      if (attempt === MOST_STARTS)
        return context.journal.append({
          type: "start-failed",
          round: currentRound(context).number,
          log: error.message,
        });
    }
  }
}

/** One round of QA. What needs no model comes first, so that the model is asked only what is left. */
async function test(context: QaContext, key: string, checkpoint: string): Promise<void> {
  const spec = currentSpec(context);
  const { handover, stage } = currentRound(context);
  const base = context.history.start.repository?.base;
  if (base) context.exchange.publish("changed-files.md", bullets(await context.testBed.changes(base, checkpoint)));
  await replayStored(context, checkpoint);
  await testOnce(context, checkpoint);
  let briefing: Promise<string> | undefined;
  const subject = { checkpoint, briefing: () => (briefing ??= briefingOn(context, checkpoint)) };
  const isScored = stage?.scored !== false;
  const room = await roomOn(context, checkpoint);
  const atOnce = (parts: (() => Promise<void>)[]): Promise<void> => forEachAtOnce(parts, room, (part) => part());
  async function testCriteria(): Promise<void> {
    if (handover?.disputes.length)
      await runQaTask(context, `${key}/disputes`, subject, disputesTask(context, spec, handover.disputes));
    const batches = await batchesFor(context, key, () => true);
    const early = () => runQaTask(context, `${key}/journeys`, subject, earlyJourneysTask(context, spec));
    await atOnce([
      () => settle(context, key, subject, batches),
      ...(isScored && batches.length > 1 && room > 1 ? [early] : []),
    ]);
  }
  // The sweep has the machine while the evaluators think.
  await atOnce([() => sweepOnce(context, checkpoint), testCriteria]);
  if (isScored) await runQaTask(context, `${key}/journeys`, subject, journeysTask(context, spec));
  if (!isExamined(context.history.ledger, currentRound(context))) return;
  await tieLooseEnds(context, key, subject);

  // What was sent back gets one more try in this round, since the app itself needs no repair for it.
  const isSentBack = (question: Question): boolean => question.ask === "prove" && question.sentBack !== undefined;
  const again = `${key}/again`;
  if (!questionsNow(context).some(isSentBack) && !context.history.steps.has(`${again}/batches`)) return;
  await settle(context, again, subject, await batchesFor(context, again, isSentBack));
  await tieLooseEnds(context, again, subject);
}

/** Each conversation leaves fewer proofs unread, and can write none. */
async function tieLooseEnds(context: QaContext, key: string, subject: Subject): Promise<void> {
  for (let part = 1; ; part++) {
    const [step, task] = [`${key}/loose-ends-${part}`, looseEndsTask(context)];
    const isDue = part === 1 ? task.isDue?.() : hasUnread(context);
    if (!isDue && !context.history.attempts.has(step)) return;
    await runQaTask(context, step, subject, task);
  }
}

function batchesFor(context: QaContext, key: string, isAsked: (question: Question) => boolean): Promise<string[][]> {
  return context.journal.step(`${key}/batches`, z.array(z.array(z.string())), async () =>
    batchesOf(questionsNow(context).filter(isAsked)),
  );
}

async function settle(context: QaContext, key: string, subject: Subject, batches: string[][]): Promise<void> {
  const spec = currentSpec(context);
  const { ledger } = context.history;
  await forEachAtOnce(batches, await roomOn(context, subject.checkpoint), (subjects, index) => {
    const task = criteriaTask(context, spec, subjects);
    const scores = ledger.awaitsMarks && !evidenceOn(ledger, subject.checkpoint).scoring;
    const whole = batches.length > 1 ? withOthers(context, task) : scores ? withScores(context, task) : task;
    return runQaTask(context, `${key}/batch-${index + 1}`, subject, whole);
  });
}

/**
 * How many may use the app at once. An evaluator mostly waits for its model, so two share a core. An app at a URL has
 * room for one, since a second would reset the first one's data.
 */
async function roomOn(context: QaContext, checkpoint: string): Promise<number> {
  const { capacity } = await context.testBed.copies.sourceOf(checkpoint);
  return capacity > 1 ? 2 * capacity : 1;
}

async function testOnce(context: QaContext, checkpoint: string): Promise<void> {
  const { ledger } = context.history;
  const { baseline } = ledger;
  if (!baseline?.commands.length || evidenceOn(ledger, checkpoint).tests) return;
  announce(context, "running the repository's own tests");
  const first = await context.testBed.copies.runTests(checkpoint, baseline.commands);
  // A test that fails now and then is not the change's doing.
  const second =
    brokenTests(baseline, first).length > 0
      ? await context.testBed.copies.runTests(checkpoint, baseline.commands)
      : first;
  const passed = [...new Set([...first.passed, ...second.passed])];
  const run = { passed, failed: second.failed.filter((name) => !passed.includes(name)), log: second.log };
  context.journal.append({ type: "tested", checkpoint, run });
}
