import { z } from "zod";

const prose = z.string().trim().min(1);

/** A finding as the evaluator files it. */
export const FindingDraft = z.strictObject({
  title: prose,
  observed: prose.describe("What you did, what happened, and what should have"),
  cause: prose,
  file: z.string().optional(),
  line: z.int().positive().optional(),
  criterion: z.string().optional().describe("The criterion that it breaks, if any"),
  alsoBreaks: z.array(z.string()).optional().describe("Other criteria whose stored checks fail for this same cause"),
  harm: z.enum(["loses-data", "crashes"]).optional(),
});

export const Finding = z.object({
  ...FindingDraft.shape,
  id: z.string(),
  round: z.int(),
  checkpoint: z.string(),
  /** The id of the check that shows it. */
  check: z.string().optional(),
  /** Set by a ruling on a dispute, or when the user drops its criterion. */
  withdrawn: z.boolean().optional(),
  /** It is withdrawn only because its round was set aside. */
  isSetAside: z.boolean().optional(),
});
export type Finding = z.infer<typeof Finding>;

export function criteriaBrokenBy({ criterion, alsoBreaks = [] }: Pick<Finding, "criterion" | "alsoBreaks">): string[] {
  return [...(criterion ? [criterion] : []), ...alsoBreaks];
}

export const Dispute = z.strictObject({
  about: z.string().describe("The id of a check or a finding"),
  reason: prose,
});
export type Dispute = z.infer<typeof Dispute>;

export const Ruling = z.strictObject({
  about: z.string(),
  reason: prose,
  decision: z.enum(["upheld", "amended", "withdrawn"]),
});
export type Ruling = z.infer<typeof Ruling>;
