import { z } from "zod";
import { defineTool, Refusal, type Tool } from "../../../domain/ports/tool.ts";
import { hasPassingProof } from "../../../domain/qa/proof-reading.ts";
import { errorsOn } from "../../../domain/qa/sweep-errors.ts";
import type { NewEvent } from "../../../domain/state/events.ts";
import { verdictOn } from "../../context.ts";
import type { EvaluatorContext } from "./context.ts";

const prose = z.string().trim().min(1);

export function reviewProofs({ context, ledger, round }: EvaluatorContext): Tool {
  return defineTool({
    name: "review_proofs",
    description: "Send back criteria that their checks prove only in part, or clear ones that are in doubt.",
    input: z.strictObject({
      reviews: z.array(z.strictObject({ criterion: z.string(), reason: prose, isWhole: z.boolean() })).min(1),
    }),
    async run({ reviews }) {
      const { criteria } = verdictOn(context, round);
      const events = reviews.map((review, index): NewEvent => {
        const standing = criteria.find(({ criterion }) => criterion.id === review.criterion);
        if (!standing || !hasPassingProof(standing))
          throw new Refusal(`Nothing was recorded: ${review.criterion} has no passing check to review.`);
        if (reviews.findIndex(({ criterion }) => criterion === review.criterion) !== index)
          throw new Refusal(`Nothing was recorded: ${review.criterion} is named twice.`);
        const checks = [...ledger.checks.values()].flatMap(({ id, criterion }) =>
          criterion === review.criterion ? id : [],
        );
        const doubts = (standing.doubts ?? []).map(({ key }) => key);
        return { type: "proof-reviewed", round: round.number, ...review, checks, doubts };
      });
      context.journal.append(...events);
      return "Recorded.";
    },
  });
}

export function decideErrors({ context, ledger, round, checkpoint }: EvaluatorContext): Tool {
  const Decision = z.strictObject({
    error: z.union([z.int().positive(), z.array(z.int().positive())]),
    finding: z.string().optional().describe("The id or title of the open finding that reports it"),
    reason: prose.optional().describe("Or why it is no bug"),
  });
  return defineTool({
    name: "decide_errors",
    description: "Confirm or dismiss errors of the sweep, by number.",
    input: z.strictObject({ decisions: z.array(Decision).min(1) }),
    async run({ decisions }) {
      const { blockers, knownIssues } = verdictOn(context, round);
      const each = decisions.flatMap(({ error, ...decision }) =>
        [error].flat().map((number) => ({ number, ...decision })),
      );
      const events = each.map(({ number, finding: named, reason }): NewEvent => {
        const error = errorsOn(ledger, checkpoint)[number - 1];
        const finding = [...blockers, ...knownIssues].find(({ id, title }) => [id, title].includes(named ?? ""))?.id;
        if (!error) throw new Refusal(`Nothing was recorded: there is no error ${number}.`);
        if (named === undefined && reason === undefined)
          throw new Refusal(`Nothing was recorded: error ${number} needs a finding, or a reason to dismiss it.`);
        if (named !== undefined && finding === undefined)
          throw new Refusal(`Nothing was recorded: ${named} is not an open finding. File it first.`);
        return { type: "error-decided", round: round.number, kind: error.kind, target: error.target, finding, reason };
      });
      context.journal.append(...events);
      return "Recorded.";
    },
  });
}
