import { z } from "zod";
import { defineTool, Refusal, type Tool } from "../../../domain/ports/tool.ts";
import { Scores } from "../../../domain/qa/rubric.ts";
import { isUrl } from "../../../domain/settings/target.ts";
import { type Bench, criterionNamed, evidencePicture } from "./context.ts";

const prose = z.string().trim().min(1);

export function judgeCriterion(bench: Bench): Tool {
  const { shop, checkpoint } = bench;
  return defineTool({
    name: "judge",
    description: "Decide a criterion that is marked judged. Your latest screenshot is kept as the evidence.",
    input: z.strictObject({ criterion: z.string(), reason: prose, passed: z.boolean() }),
    async run(judgement) {
      if (criterionNamed(bench, judgement.criterion).kind !== "judged") {
        throw new Refusal(`${judgement.criterion} is not judged. It takes a check or a finding.`);
      }
      shop.journal.append({ type: "judged", checkpoint, picture: evidencePicture(bench), ...judgement });
      return "Recorded.";
    },
  });
}

export function giveScores(bench: Bench): Tool {
  const { shop, checkpoint } = bench;
  const { target } = shop.journal.history.start;
  const asked = target && isUrl(target) ? Scores.omit({ code: true }) : Scores.required();
  return defineTool({
    name: "score",
    description: "Score the app, once you have filed your findings.",
    input: z.strictObject({ ...asked.shape, summary: prose.describe("Two or three sentences for the app's owner") }),
    async run({ summary, ...scores }) {
      shop.journal.append({ type: "scored", checkpoint, scores, summary, picture: evidencePicture(bench) });
      return "Recorded. End your turn.";
    },
  });
}

/** Without this way out, reminders would press the evaluator towards a false pass or an invented bug. */
export function declineCriterion(bench: Bench): Tool {
  return defineTool({
    name: "cannot_test",
    description: "Last resort: no steps can decide this criterion. It stays unverified.",
    input: z.strictObject({ criterion: z.string(), reason: prose }),
    async run({ criterion, reason }) {
      criterionNamed(bench, criterion);
      if (bench.tried.size === 0) throw new Refusal("Try it in the browser first.");
      bench.shop.journal.append({ type: "declined", checkpoint: bench.checkpoint, criterion, reason });
      return "Recorded.";
    },
  });
}
