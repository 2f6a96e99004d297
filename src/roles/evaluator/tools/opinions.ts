import { z } from "zod";
import { defineTool, Refusal, type Tool } from "../../../domain/ports/tool.ts";
import { Scores } from "../../../domain/qa/rubric.ts";
import { isUrl } from "../../../domain/settings/target.ts";
import { criterionNamed, type EvaluatorContext, evidencePicture, lastReply } from "./context.ts";

const prose = z.string().trim().min(1);

export function judgeCriterion(evaluation: EvaluatorContext): Tool {
  const { context, checkpoint } = evaluation;
  return defineTool({
    name: "judge",
    description: "Decide a criterion that is marked judged. Your latest screenshot is kept as the evidence.",
    input: z.strictObject({ criterion: z.string(), reason: prose, passed: z.boolean() }),
    async run(judgement) {
      if (criterionNamed(evaluation, judgement.criterion).kind !== "judged") {
        throw new Refusal(`${judgement.criterion} is not judged. It takes a check or a finding.`);
      }
      context.journal.append({ type: "judged", checkpoint, picture: evidencePicture(evaluation), ...judgement });
      return "Recorded.";
    },
  });
}

export function giveScores(evaluation: EvaluatorContext): Tool {
  const { context, checkpoint } = evaluation;
  const { target, repository } = context.history.start;
  const asked = target && isUrl(target) ? Scores.omit({ code: true }) : Scores.required();
  const input = z.strictObject({
    missed: z
      .array(prose)
      .optional()
      .describe("Up to eight things that the best products of this kind do and your project needed, most missed first"),
    ...asked.shape,
    summary: prose.describe("Two or three sentences for the app's owner"),
  });
  // Only a new app can grow.
  const offered: z.ZodType<z.infer<typeof input>> = target || repository ? input.omit({ missed: true }) : input;
  return defineTool({
    name: "score",
    description: "Score the app. Put it last, as it ends your work like `done`.",
    input: offered,
    async run({ summary, missed, ...scores }) {
      const picture = evidencePicture(evaluation);
      context.journal.append({ type: "scored", checkpoint, scores, summary, picture, missed });
      return lastReply(evaluation);
    },
  });
}

/** Without this way out, reminders would press the evaluator towards a false pass or an invented bug. */
export function declineCriterion(evaluation: EvaluatorContext): Tool {
  return defineTool({
    name: "cannot_test",
    description: "Last resort: no steps can decide this criterion. It stays unverified.",
    input: z.strictObject({ criterion: z.string(), reason: prose }),
    async run({ criterion, reason }) {
      criterionNamed(evaluation, criterion);
      if (evaluation.tried.size === 0) throw new Refusal("Try it in the browser first.");
      evaluation.context.journal.append({ type: "declined", checkpoint: evaluation.checkpoint, criterion, reason });
      return "Recorded.";
    },
  });
}
