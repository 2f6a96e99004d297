import { z } from "zod";

const common = { round: z.int().positive(), reason: z.string().trim() };

/** The user's word that the evaluator was wrong in a round. It changes no verdict: `calibrate` learns from it. */
export const Mark = z.discriminatedUnion("about", [
  z.object({ about: z.literal("verdict"), ...common, criterion: z.string(), shouldPass: z.boolean() }),
  z.object({ about: z.literal("score"), ...common, dimension: z.string(), score: z.int().min(1).max(10) }),
]);
export type Mark = z.infer<typeof Mark>;

/** Of two marks with the same subject, the later stands. */
export function subjectOf(mark: Mark): string {
  return `${mark.round}/${mark.about}/${mark.about === "verdict" ? mark.criterion : mark.dimension}`;
}
