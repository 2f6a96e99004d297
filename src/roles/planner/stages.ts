import { z } from "zod";
import { defineTool, Refusal, type Tool } from "../../domain/ports/tool.ts";
import { newCriteriaOf } from "../../domain/spec/spec.ts";
import { Stage, StageDraft, stagesOf, whyNoPartition } from "../../domain/spec/stage.ts";
import { Paused } from "../../domain/util/errors.ts";
import { askForResult } from "../ask-for-result.ts";
import { currentSpec, type RoleContext } from "../context.ts";
import { taskValues } from "../generator/tasks.ts";

const Stages = z.array(Stage);

export function stagesTool(context: RoleContext, kind: Stage["kind"]): Tool {
  return defineTool({
    name: `list_${kind}s`,
    description: `Hand in the ${kind}s in the order of building. Every story is in exactly one.`,
    input: z.strictObject({ list: z.array(StageDraft).min(1) }),
    async run({ list }) {
      if (context.history.ledger.rounds.length > 0) throw new Refusal("The list is fixed once building has begun.");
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

export function planned({ history }: RoleContext, who: string): Stage[] {
  const { stages } = history.ledger;
  if (stages.length === 0) throw new Paused(`The ${who} handed in no valid list. Resume to ask again.`);
  return stages;
}

export function cutIntoSprints(context: RoleContext, key: string): Promise<Stage[]> {
  return context.journal.step(key, Stages, async () => {
    await askForResult(context, {
      role: "planner",
      key,
      system: context.say("planner"),
      task: context.say("planner-sprints", taskValues(context)),
      tool: stagesTool(context, "sprint"),
      isDone: () => context.history.ledger.stages.length > 0,
    });
    return planned(context, "planner");
  });
}
