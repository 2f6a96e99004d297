import { z } from "zod";
import type { Crew, Planner } from "../domain/ports/crew.ts";
import { passagesOf } from "../domain/spec/passages.ts";
import { newCriteriaOf } from "../domain/spec/spec.ts";
import { Stage, stagesOf } from "../domain/spec/stage.ts";
import { takeBaseline } from "./baseline.ts";
import { currentSpec, type Workshop } from "./context.ts";
import { critic } from "./design/critic.ts";
import { designer } from "./design/designer.ts";
import { adoptCriteria } from "./evaluator/adopt-criteria.ts";
import { evaluator } from "./evaluator/evaluator.ts";
import { generator } from "./generator/generator.ts";
import { planner } from "./planner/planner.ts";
import { referee } from "./referee.ts";
import { tuner } from "./tuner.ts";

export function crewOf(shop: Workshop): Crew {
  return {
    planner: shop.journal.history.settings.parts.planner ? planner(shop) : noPlanner(shop),
    generator: generator(shop),
    evaluator: evaluator(shop),
    referee: referee(shop),
    designer: designer(shop),
    critic: critic(shop),
    tuner: tuner(shop),
  };
}

/** With the planner switched off, the brief's own sentences are the criteria, and they make one sprint. */
function noPlanner(shop: Workshop): Planner {
  return {
    ...planner(shop),
    async plan(key, brief) {
      await takeBaseline(shop);
      return adoptCriteria(
        shop,
        key,
        passagesOf(brief).map(({ text }) => text),
      );
    },
    cutIntoSprints: (key) =>
      shop.journal.step(key, z.array(Stage), async () => {
        const stages = stagesOf("sprint", [
          { title: "the whole brief", stories: newCriteriaOf(currentSpec(shop)).map(({ id }) => id) },
        ]);
        shop.journal.append({ type: "stages-planned", stages });
        return stages;
      }),
  };
}
