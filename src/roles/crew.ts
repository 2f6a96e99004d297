import type { Crew } from "../domain/crew.ts";
import { evaluator } from "./evaluator.ts";
import { generator } from "./generator.ts";
import { planner } from "./planner.ts";
import { referee } from "./referee.ts";
import type { Workshop } from "./workshop.ts";

export function crewOf(shop: Workshop): Crew {
  return { planner: planner(shop), generator: generator(shop), evaluator: evaluator(shop), referee: referee(shop) };
}
