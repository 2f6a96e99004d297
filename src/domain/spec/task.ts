import { z } from "zod";

export const USUAL_BUILDERS = 3;

/** One builder's part of a round: a feature to build, or a share of the repairs. */
export const Task = z.object({
  id: z.string(),
  kind: z.enum(["feature", "repair"]),
  title: z.string(),
  criteria: z.array(z.string()),
  findings: z.array(z.string()),
  /** It includes what belongs to no feature: scores, crashes and the repository's own tests. */
  isGeneral: z.boolean().optional(),
  /** The tasks that must end before it begins. */
  needs: z.array(z.string()),
  /** The only builder that may take it. */
  builder: z.int().optional(),
});
export type Task = z.infer<typeof Task>;

/**
 * What a merge could not settle at one path.
 * - `lines`: the file holds both versions between markers.
 * - `deleted`: one side deleted what the other changed, and the changed file stays.
 * - `displaced`: it is no text, or a folder has its name. One version lies beside it under another name.
 * - `lock`: a lock file is never merged. The other side's stays.
 * - `migrations`: both sides added some in this folder, so their order is in question.
 */
export const Conflict = z.object({
  path: z.string(),
  kind: z.enum(["lines", "deleted", "displaced", "lock", "migrations"]),
});
export type Conflict = z.infer<typeof Conflict>;

/** Names a builder's conversation, home and copy, and is a part of the key of each of its steps. */
export const builderName = (builder: number): string => `builder-${builder}`;

export function builderOfStep(step: string | undefined): number | undefined {
  const number = step && /\/builder-(\d+)\//.exec(step)?.[1];
  return number ? Number(number) : undefined;
}
