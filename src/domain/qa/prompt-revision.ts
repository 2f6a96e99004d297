import { z } from "zod";

/** The prompts that carry the evaluator's judgement. */
export const TUNABLE = [
  "evaluator",
  "evaluator-criteria",
  "evaluator-journeys",
  "evaluator-marks",
  "evaluator-folder",
  "rubric",
  "scored-examples",
] as const;

/** The step whose result is the tuner's revision, or null where it proposed none. */
export const REVISION_STEP = "revision";

/** A proposed change to the evaluator: the whole new text of each prompt that it touches. */
export const Revision = z.object({ reason: z.string(), prompts: z.partialRecord(z.enum(TUNABLE), z.string()) });
export type Revision = z.infer<typeof Revision>;
