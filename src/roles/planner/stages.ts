import { z } from "zod";
import { defineTool, Refusal, type Tool } from "../../domain/ports/tool.ts";
import { newCriteriaOf } from "../../domain/spec/spec.ts";
import { Stage, StageDraft, stagesOf, whyNoPartition } from "../../domain/spec/stage.ts";
import { verdictInWorkspace } from "../../domain/state/status.ts";
import { Paused } from "../../domain/util/errors.ts";
import { criterionLine, paragraphs, section } from "../../domain/views/documents.ts";
import { askForResult } from "../ask-for-result.ts";
import { currentSpec, type RunContext } from "../context.ts";
import { runGenerator } from "../generator/run-generator.ts";
import { builderValues, taskValues } from "../generator/tasks.ts";

const Stages = z.array(Stage);

function stagesTool(context: RunContext, kind: Stage["kind"]): Tool {
  return defineTool({
    name: `list_${kind}s`,
    description: `Hand in the ${kind}s in the order of building. Every story is in exactly one.`,
    input: z.strictObject({ list: z.array(StageDraft).min(1) }),
    async run({ list }) {
      if (context.journal.history.ledger.rounds.length > 0)
        throw new Refusal("The list is fixed once building has begun.");
      const problem = whyNoPartition(
        list,
        newCriteriaOf(currentSpec(context)).map(({ id }) => id),
      );
      if (problem) throw new Refusal(problem);
      context.journal.append({ type: "stages-planned", stages: stagesOf(kind, list) });
      return "Accepted.";
    },
  });
}

function planned({ journal }: RunContext, who: string): Stage[] {
  const { stages } = journal.history.ledger;
  if (stages.length === 0) throw new Paused(`The ${who} handed in no valid list. Resume to ask again.`);
  return stages;
}

export function cutIntoSprints(context: RunContext, key: string): Promise<Stage[]> {
  return context.journal.step(key, Stages, async () => {
    await askForResult(context, {
      role: "planner",
      key,
      system: context.say("planner"),
      task: context.say("planner-sprints", taskValues(context)),
      tool: stagesTool(context, "sprint"),
      isDone: () => context.journal.history.ledger.stages.length > 0,
    });
    return planned(context, "planner");
  });
}

export function initialize(context: RunContext, key: string): Promise<Stage[]> {
  const { ledger, settings } = context.journal.history;
  return context.journal.step(key, Stages, async () => {
    await runGenerator(context, {
      key,
      conversation: settings.parts.resets ? key : undefined,
      system: "generator",
      task: context.say("generator-initialize", builderValues(context)),
      moreTools: [stagesTool(context, "feature")],
      missing: () => (ledger.stages.length > 0 ? [] : ["the feature list, through list_features"]),
    });
    return planned(context, "initializer");
  });
}

/** The list as coders see it. Only a replayed check ticks a box. */
export function publishFeatureList(context: RunContext): string {
  const { history } = context.journal;
  const { criteria } = verdictInWorkspace(history);
  const boxes = ({ due }: Stage): string[] =>
    criteria
      .filter(({ criterion }) => due.includes(criterion.id))
      .map(({ criterion, standing }) => `- [${standing === "passed" ? "x" : " "}] ${criterionLine(criterion)}`);
  const sections = history.ledger.stages.map((stage) => section(stage.title, boxes(stage).join("\n")));
  return context.publish("features.md", paragraphs("# Features", ...sections));
}
