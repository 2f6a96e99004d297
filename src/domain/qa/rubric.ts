import { z } from "zod";

export const DIMENSIONS = ["depth", "functionality", "design", "code"] as const;
export type Dimension = (typeof DIMENSIONS)[number];

const perDimension = <Value extends z.ZodType>(value: Value): z.ZodObject<Record<Dimension, Value>, z.core.$strict> =>
  z.strictObject({ depth: value, functionality: value, design: value, code: value });

const points = z.int().min(1).max(10);

// The reason comes first so that the number follows from it. An app that is only a URL has no code to score.
export const Scores = perDimension(z.strictObject({ reason: z.string().trim().min(1), score: points })).partial({
  code: true,
});
export type Scores = z.infer<typeof Scores>;

export const Thresholds = perDimension(points.default(7));
export type Thresholds = z.infer<typeof Thresholds>;

/** The points by which the scores miss their thresholds. No dimension makes up for another. */
export function shortfall(scores: Scores | undefined, thresholds: Thresholds): number {
  return DIMENSIONS.reduce((sum, name) => sum + Math.max(0, thresholds[name] - (scores?.[name]?.score ?? 0)), 0);
}
