import { z } from "zod";
import { Scores } from "../domain/rubric.ts";
import { isUrl } from "../domain/target.ts";
import { defineTool, Refusal, type Tool } from "../domain/tool.ts";
import { type Bench, criterionNamed, evidencePicture } from "./bench.ts";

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
