import { z } from "zod";

export const Outcome = z.enum(["passed", "built", "failed", "paused"]);
export type Outcome = z.infer<typeof Outcome>;

export interface Ending {
  outcome: Outcome;
  reason: string;
}
