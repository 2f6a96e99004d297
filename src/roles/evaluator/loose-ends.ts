import { isExamined } from "../../domain/qa/doubts.ts";
import { awaitsReview, type ProofToRead, proofsToRead } from "../../domain/qa/proof-reading.ts";
import { errorsOn } from "../../domain/qa/sweep-errors.ts";
import { type SweepFinding, WHEN_TRANSLATED } from "../../domain/qa/sweep-finding.ts";
import { evidenceOn } from "../../domain/state/ledger.ts";
import { oneLine } from "../../domain/util/text.ts";
import { bullets, criterionLine, paragraphs, section, stepsText } from "../../domain/views/documents.ts";
import { effectsText } from "../../domain/views/effects.ts";
import { currentRound, type QaContext, verdictOn } from "../context.ts";
import type { QaTask } from "./toolkit.ts";

const MOST_LEADS = 15;

function undecidedErrors(context: QaContext): (SweepFinding & { number: number })[] {
  const round = currentRound(context);
  const all = errorsOn(context.history.ledger, round.checkpoint);
  return verdictOn(context, round).undecidedErrors.map((error) => ({ ...error, number: all.indexOf(error) + 1 }));
}

export function errorsText(context: QaContext): string {
  const lines = undecidedErrors(context).map(({ number, kind, target, detail }) =>
    oneLine(`Error ${number}, ${kind}, ${target}: ${detail}`, 500),
  );
  return lines.length > 0 ? context.say("evaluator-errors", { errors: bullets(lines) }) : "";
}

/** What the sweep found that takes no decision. */
export function leadsText(context: QaContext): string {
  const { ledger } = context.history;
  const { checkpoint } = currentRound(context);
  const errors = errorsOn(ledger, checkpoint);
  const leads = (evidenceOn(ledger, checkpoint).sweep ?? [])
    .filter((lead) => !lead.target.endsWith(WHEN_TRANSLATED) && !errors.includes(lead))
    .toSorted((first, second) => first.severity.localeCompare(second.severity))
    .slice(0, MOST_LEADS)
    .map(({ kind, target, detail }) => oneLine(`${kind}, ${target}: ${detail}`, 360));
  return section("Leads from an automatic sweep, unconfirmed", bullets(leads));
}

/** The part of a task that decides the sweep's errors and reads the proofs. Its conversation must have written none. */
export function looseEnds(context: QaContext): Required<Pick<QaTask, "task" | "tools" | "missing" | "onEnd">> {
  const { ledger } = context.history;
  const round = currentRound(context);
  const verdict = () => verdictOn(context, round);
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
      return paragraphs(
        errorsText(context),
        shown.length > 0 && context.say("evaluator-proofs", { proofs: bullets(shown.map(proofText)) }),
      );
    },
    tools: ["file_finding", "decide_errors", ...(isExamined(ledger, round) ? ["review_proofs"] : [])],
    missing: () => [
      ...undecidedErrors(context).map(
        ({ number, target }) => `error ${number} of the sweep (${target}), through decide_errors`,
      ),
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
