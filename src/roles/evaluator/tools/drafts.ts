// Steps that an evaluator has typed once can be named, so that it never types them again.
import { z } from "zod";
import { shownSteps } from "../../../checks/tool/browser-tool.ts";
import type { Check } from "../../../domain/checks/check.ts";
import { TypedSteps } from "../../../domain/checks/step-lines.ts";
import { Refusal } from "../../../domain/ports/tool.ts";
import type { Draft, EvaluatorContext } from "./context.ts";

export const Body = z.strictObject({
  use: z.string().optional(),
  steps: shownSteps.optional(),
  from: z.string().optional(),
  fix: z.record(z.string(), z.unknown()).optional(),
});
export type Body = z.infer<typeof Body>;

function sourceOf({ drafts, ledger, browsed }: EvaluatorContext, name: string): Draft {
  const stored = ledger.checks.get(name);
  const draft =
    name === "browser" ? browsed() : stored ? { criterion: stored.criterion, ...stored.check } : drafts.get(name);
  if (!draft) throw new Refusal(`\`from\` takes "browser", or the id of a draft or a check. There is no ${name}.`);
  return draft;
}

/** The steps that `from` names with each `fix` in place, and then `steps`. */
export function draftOf(evaluation: EvaluatorContext, { from, fix = {}, steps = [], use }: Body): Draft {
  const source = from === undefined ? { steps: [] } : sourceOf(evaluation, from);
  const stray = Object.keys(fix).find((number) => !/^[1-9]\d*$/.test(number) || Number(number) > source.steps.length);
  if (stray) throw new Refusal(`\`fix\` names step ${stray}, and \`from\` gives ${source.steps.length} steps.`);
  if (Object.keys(fix).length + steps.length === 0 && use === undefined) return source;
  const fixed = source.steps.flatMap((step, index) => fix[index + 1] ?? step);
  return { ...source, use: use ?? source.use, steps: [...fixed, ...steps], replay: undefined };
}

/** Throws a `Refusal` that says what is wrong with its steps or its set-up. */
export function checkOf({ ledger }: EvaluatorContext, { use, steps }: Draft, title: string): Check {
  if (use !== undefined && !Object.hasOwn(ledger.setups, use)) throw new Refusal(`No set-up is named "${use}".`);
  const parsed = TypedSteps.safeParse(steps);
  if (!parsed.success) throw new Refusal(parsed.error.issues.map(({ message }) => message).join("; "));
  if (parsed.data.length === 0) throw new Refusal("It has no steps.");
  return { title, ...(use !== undefined && { use }), steps: parsed.data };
}

/** Returns the draft's name. */
export function keepDraft({ drafts }: EvaluatorContext, draft: Draft): string {
  const name = `D${drafts.size + 1}`;
  drafts.set(name, draft);
  return name;
}
