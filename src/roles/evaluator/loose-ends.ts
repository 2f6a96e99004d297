import { isExamined } from "../../domain/qa/doubts.ts";
import { awaitsReview, type ProofToRead, proofsToRead } from "../../domain/qa/proof-reading.ts";
import { errorsOn } from "../../domain/qa/sweep-errors.ts";
import { type SweepFinding, WHEN_TRANSLATED } from "../../domain/qa/sweep-finding.ts";
import { evidenceOn } from "../../domain/state/ledger.ts";
import { oneLine, tail } from "../../domain/util/text.ts";
import { bullets, criterionLineIn, paragraphs, section, stepsText } from "../../domain/views/documents.ts";
import { effectsText } from "../../domain/views/effects.ts";
import { currentRound, type QaContext, verdictOn } from "../context.ts";
import type { QaTask } from "./toolkit.ts";

const MOST_LEADS = 15;

function undecidedErrors(context: QaContext): (SweepFinding & { number: number })[] {
  const round = currentRound(context);
  const all = errorsOn(context.history.ledger, round.checkpoint);
  return verdictOn(context, round).undecidedErrors.map((error) => ({ ...error, number: all.indexOf(error) + 1 }));
}

/** Only the first of a kind says how to get there, since the others are mostly the same fault on other pages. */
function linesOf<Found extends SweepFinding>(all: Found[], label: (found: Found) => string): string[] {
  return all.map((found) => {
    const { kind, target, detail } = found;
    const isFirst = all.find((each) => each.kind === kind) === found;
    return `${label(found)}${kind}, ${oneLine(target, 100)}: ${isFirst ? oneLine(detail, 400) : tail(detail, 110)}`;
  });
}

export function errorsText(context: QaContext): string {
  const lines = linesOf(undecidedErrors(context), ({ number }) => `Error ${number}, `);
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
    .slice(0, MOST_LEADS);
  return section("Leads from an automatic sweep, unconfirmed", bullets(linesOf(leads, () => "")));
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
    // The task begins with the titles of the open findings.
    const findings = new Set(doubts.flatMap(({ finding }) => finding ?? []));
    const reasons = [
      ...doubts.flatMap(({ finding, why }) => (finding ? [] : why)),
      ...(findings.size > 0 ? [`open on a control that it uses: ${[...findings].join(", ")}`] : []),
    ];
    return [criterionLineIn(ledger, criterion), ...told, ...reasons.map((why) => `In doubt: ${why}`)].join("\n");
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
