import { z } from "zod";
import { defineTool, Refusal, type Tool } from "../../domain/ports/tool.ts";
import { newCriteriaOf } from "../../domain/spec/spec.ts";
import { Stage, StageDraft, stagesOf, whyNoPartition } from "../../domain/spec/stage.ts";
import { verdictInWorkspace } from "../../domain/state/status.ts";
import { Paused } from "../../domain/util/errors.ts";
import { criterionLine, paragraphs, section } from "../../domain/views/documents.ts";
import { atDesk } from "../ask-for-result.ts";
import { currentSpec, type Workshop } from "../context.ts";
import { workShift } from "../generator/run-generator.ts";
import { builderValues, taskValues } from "../generator/tasks.ts";

const Stages = z.array(Stage);

function stagesTool(shop: Workshop, kind: Stage["kind"]): Tool {
  return defineTool({
    name: `list_${kind}s`,
    description: `Hand in the ${kind}s in the order of building. Every story is in exactly one.`,
    input: z.strictObject({ list: z.array(StageDraft).min(1) }),
    async run({ list }) {
      if (shop.journal.history.ledger.rounds.length > 0)
        throw new Refusal("The list is fixed once building has begun.");
      const problem = whyNoPartition(
        list,
        newCriteriaOf(currentSpec(shop)).map(({ id }) => id),
      );
      if (problem) throw new Refusal(problem);
      shop.journal.append({ type: "stages-planned", stages: stagesOf(kind, list) });
      return "Accepted.";
    },
  });
}

function planned({ journal }: Workshop, who: string): Stage[] {
  const { stages } = journal.history.ledger;
  if (stages.length === 0) throw new Paused(`The ${who} handed in no valid list. Resume to ask again.`);
  return stages;
}

export function cutIntoSprints(shop: Workshop, key: string): Promise<Stage[]> {
  return shop.journal.step(key, Stages, async () => {
    await atDesk(shop, {
      role: "planner",
      key,
      system: shop.say("planner"),
      task: shop.say("planner-sprints", taskValues(shop)),
      tool: stagesTool(shop, "sprint"),
      isDone: () => shop.journal.history.ledger.stages.length > 0,
    });
    return planned(shop, "planner");
  });
}

export function initialize(shop: Workshop, key: string): Promise<Stage[]> {
  const { ledger, settings } = shop.journal.history;
  return shop.journal.step(key, Stages, async () => {
    await workShift(shop, {
      key,
      conversation: settings.parts.resets ? key : undefined,
      system: "generator",
      task: shop.say("generator-initialize", builderValues(shop)),
      moreTools: [stagesTool(shop, "feature")],
      missing: () => (ledger.stages.length > 0 ? [] : ["the feature list, through list_features"]),
    });
    return planned(shop, "initializer");
  });
}

/** The list as coders see it. Only a replayed check ticks a box. */
export function publishFeatureList(shop: Workshop): string {
  const { history } = shop.journal;
  const { criteria } = verdictInWorkspace(history);
  const boxes = ({ due }: Stage): string[] =>
    criteria
      .filter(({ criterion }) => due.includes(criterion.id))
      .map(({ criterion, standing }) => `- [${standing === "passed" ? "x" : " "}] ${criterionLine(criterion)}`);
  const sections = history.ledger.stages.map((stage) => section(stage.title, boxes(stage).join("\n")));
  return shop.publish("features.md", paragraphs("# Features", ...sections));
}
