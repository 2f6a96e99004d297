import { isExamined } from "../../domain/qa/doubts.ts";
import { awaitsReview, type ProofToRead, proofsToRead } from "../../domain/qa/proof-reading.ts";
import { errorsOn } from "../../domain/qa/sweep-errors.ts";
import { evidenceOn } from "../../domain/state/ledger.ts";
import { oneLine } from "../../domain/util/text.ts";
import { bullets, criterionLine, paragraphs, stepsText } from "../../domain/views/documents.ts";
import { effectsText } from "../../domain/views/effects.ts";
import { currentRound, type QaContext, verdictOn } from "../context.ts";
import type { EvaluatorTask } from "./run-evaluator.ts";
import { decideErrors, reviewProofs } from "./tools/reviews.ts";

/** The part of a task that decides the sweep's errors and reads the proofs. Its conversation must have written none. */
export function looseEnds(context: QaContext): Required<Pick<EvaluatorTask, "task" | "tools" | "missing" | "onEnd">> {
  const { ledger } = context.history;
  const round = currentRound(context);
  const verdict = () => verdictOn(context, round);
  const errors = () =>
    verdict().undecidedErrors.map((error) => ({
      ...error,
      number: errorsOn(ledger, round.checkpoint).indexOf(error) + 1,
    }));
  const shown = isExamined(ledger, round) ? proofsToRead(ledger, verdict()) : [];

  function proofText({ criterion, checks, doubts = [] }: ProofToRead): string {
    const { results } = evidenceOn(ledger, round.checkpoint);
    const told = checks.flatMap(({ id, check }) => {
      const result = results.get(id);
      return [`${id}:`, stepsText(check), ...(result ? effectsText(result) : [])];
    });
    return [criterionLine(criterion), ...told, ...doubts.map(({ why }) => `In doubt: ${why}`)].join("\n");
  }

  return {
    task() {
      const lines = errors().map(({ number, kind, target, detail }) =>
        oneLine(`Error ${number}, ${kind}, ${target}: ${detail}`, 500),
      );
      return paragraphs(
        lines.length > 0 && context.say("evaluator-errors", { errors: bullets(lines) }),
        shown.length > 0 && context.say("evaluator-proofs", { proofs: bullets(shown.map(proofText)) }),
      );
    },
    tools: (evaluation) => [
      ...(errorsOn(ledger, round.checkpoint).length > 0 ? [decideErrors(evaluation)] : []),
      ...(isExamined(ledger, round) ? [reviewProofs(evaluation)] : []),
    ],
    missing: () => [
      ...errors().map(({ number, target }) => `error ${number} of the sweep (${target}), through decide_errors`),
      ...verdict()
        .criteria.filter(awaitsReview)
        .map(({ criterion, why }) => `${criterion.id}, through review_proofs. It is ${why}`),
    ],
    onEnd() {
      const checks = shown.flatMap((each) => each.checks.map(({ id }) => id));
      if (checks.length > 0) context.journal.append({ type: "checks-read", checks });
    },
  };
}
