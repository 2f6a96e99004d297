import { z } from "zod";
import { defineTool, Refusal, type Tool } from "../../domain/ports/tool.ts";
import type { QaContext } from "../context.ts";
import { examplesTool } from "../design/examples.ts";
import { markInApp } from "./adopt-criteria.ts";
import { type EvaluatorTask, runEvaluator, type Subject } from "./run-evaluator.ts";
import { retargetCheck, saveChecks, saveSetup } from "./tools/checks.ts";
import { type EvaluatorContext, lastReply } from "./tools/context.ts";
import { fileFinding, revisitFinding, ruleOnDispute } from "./tools/findings.ts";
import { declineCriterion, giveScores, judgeCriterion } from "./tools/opinions.ts";
import { decideErrors, reviewProofs } from "./tools/reviews.ts";

/** A task of a round of QA. `tools` names those of the round's tools that it may use. */
export type QaTask = Omit<EvaluatorTask, "tools"> & { tools: string[] };

export function runQaTask(context: QaContext, key: string, subject: Subject, task: QaTask): Promise<void> {
  return runEvaluator(context, key, subject, { ...task, tools: (evaluation) => toolkit(evaluation, task.tools) });
}

/**
 * The tools for handing work in. They come first in a request, so every conversation of a round is shown the same
 * ones, or no two would share a cache. Those that are not for its task refuse.
 */
function toolkit(evaluation: EvaluatorContext, allowed: string[]): Tool[] {
  const { context, ledger, round } = evaluation;
  const hasPast = round.number > 1 || ledger.inherited !== undefined;
  const offered: [Tool[], isOfThisRound: boolean][] = [
    [[markInApp(evaluation)], ledger.awaitsMarks && round.number === 1],
    [[saveChecks, saveSetup, fileFinding, judgeCriterion, declineCriterion].map((tool) => tool(evaluation)), true],
    [[retargetCheck(evaluation), revisitFinding(evaluation)], hasPast],
    [[ruleOnDispute(evaluation)], Boolean(round.handover?.disputes.length)],
    [examplesTool(context), !ledger.awaitsMarks],
    [[decideErrors(evaluation), reviewProofs(evaluation), giveScores(evaluation)], true],
  ];
  const refusing = (tool: Tool): Tool => ({
    ...tool,
    prepare: undefined,
    run: () => Promise.reject(new Refusal(`${tool.name} is for another evaluator's task.`)),
  });
  const tools = offered.flatMap(([group, isOfThisRound]) =>
    group.flatMap((tool) => (allowed.includes(tool.name) ? tool : isOfThisRound ? refusing(tool) : [])),
  );
  const done = defineTool({
    name: "done",
    description: "Put this last in the reply that hands in the last of your work.",
    input: z.strictObject({}),
    run: async () => lastReply(evaluation),
  });
  return [...tools, done];
}
