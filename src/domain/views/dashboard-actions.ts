import { z } from "zod";
import { Mark } from "../qa/mark.ts";

const round = z.int().positive();

/** What the dashboard can ask of a run. */
export const RunAction = z.discriminatedUnion("do", [
  z.strictObject({ do: z.literal("steer"), note: z.string() }),
  z.strictObject({ do: z.literal("waive"), criterion: z.string(), reason: z.string() }),
  z.strictObject({ do: z.literal("mark"), mark: Mark }),
  z.strictObject({ do: z.literal("stop") }),
  z.strictObject({
    do: z.literal("resume"),
    budget: z.number().positive().optional(),
    rounds: round.optional(),
    until: z.string().max(100).optional(),
  }),
  z.strictObject({ do: z.literal("restore"), round }),
  z.strictObject({ do: z.literal("open"), round }),
  z.strictObject({ do: z.literal("close"), round }),
]);
export type RunAction = z.infer<typeof RunAction>;
export type ActionOf<Name extends RunAction["do"]> = Extract<RunAction, { do: Name }>;

export interface ActionResult {
  /** Where an opened app is. */
  url?: string;
  /** The checkpoint of what a restore replaced. */
  replaced?: string;
}
