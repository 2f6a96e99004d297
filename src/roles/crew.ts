import { z } from "zod";
import type { Crew, Planner } from "../domain/ports/crew.ts";
import { newCriteriaOf } from "../domain/spec/spec.ts";
import { Stage, stagesOf } from "../domain/spec/stage.ts";
import { takeBaseline } from "./baseline.ts";
import { type BuildContext, currentSpec } from "./context.ts";
import { critic } from "./design/critic.ts";
import { designer } from "./design/designer.ts";
import { adoptCriteria } from "./evaluator/adopt-criteria.ts";
import { evaluator } from "./evaluator/evaluator.ts";
import { generator } from "./generator/generator.ts";
import { planner } from "./planner/planner.ts";
import { referee } from "./referee.ts";
import { tuner } from "./tuner.ts";

export function crewOf(context: BuildContext): Crew {
  const existingCode = async (): Promise<string | undefined> => {
    const baseline = await takeBaseline(context);
    return baseline && context.testBed.copies.codeOf(baseline);
  };
  const full = planner(context, existingCode);
  return {
    planner: context.history.settings.parts.planner ? full : noPlanner(context, full),
    generator: generator(context),
    evaluator: evaluator(context),
    referee: referee(context),
    designer: designer(context),
    critic: critic(context),
    tuner: tuner(context),
  };
}

/** With the planner switched off, the brief's own sentences are the criteria, and they make one sprint. */
function noPlanner(context: BuildContext, full: Planner): Planner {
  return {
    ...full,
    async plan(key, brief) {
      await takeBaseline(context);
      const { passagesOf } = await import("../domain/spec/passages.ts");
      return adoptCriteria(
        context,
        key,
        passagesOf(brief).map(({ text }) => text),
      );
    },
    cutIntoSprints: (key) =>
      context.journal.step(key, z.array(Stage), async () => {
        const stages = stagesOf("sprint", [
          { title: "the whole brief", stories: newCriteriaOf(currentSpec(context)).map(({ id }) => id) },
        ]);
        context.journal.append({ type: "stages-planned", stages });
        return stages;
      }),
  };
}
