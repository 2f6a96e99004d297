import { z } from "zod";
import type { Ending } from "../state/outcome.ts";

const prose = z.string().trim().min(1);
const scored = z.strictObject({ reason: prose, score: z.int().min(1).max(10) });

export const DesignScores = z.strictObject({
  quality: scored,
  originality: scored,
  craft: scored,
  functionality: scored,
});
type DesignScores = z.infer<typeof DesignScores>;
const CRITERIA = DesignScores.keyof().options;

/** Models are already good at craft and function, so those weigh less. */
const WEIGHTS: Record<keyof DesignScores, number> = {
  quality: 0.35,
  originality: 0.35,
  craft: 0.15,
  functionality: 0.15,
};

export const Direction = z.strictObject({ reason: prose, choice: z.enum(["refine", "pivot"]) });
export type Direction = z.infer<typeof Direction>;

export const Opinion = z.strictObject({
  behaviour: prose.describe("What the page does when scrolled, hovered and clicked, with no judgement"),
  critique: prose.describe("What holds it back, and what would change your mind"),
  ...DesignScores.shape,
});

export const Critique = z.object({
  round: z.int(),
  /** Left out when the page did not start or the evaluator gave none. */
  opinion: Opinion.optional(),
  /** What the harness measured, a line each. */
  measurements: z.array(z.string()),
  /** Files in the run's pictures. */
  pictures: z.array(z.object({ file: z.string(), caption: z.string() })),
});
export type Critique = z.infer<typeof Critique>;

export function weightedScore({ opinion }: Critique): number {
  return Number(CRITERIA.reduce((sum, name) => sum + WEIGHTS[name] * (opinion?.[name].score ?? 0), 0).toFixed(2));
}

export function scoresLine(critique: Critique): string {
  const { opinion } = critique;
  if (!opinion) return "nothing";
  return `${weightedScore(critique).toFixed(1)} (${CRITERIA.map((name) => `${name} ${opinion[name].score}`).join(", ")})`;
}

/** A preference counts only if it holds in both orders. Otherwise the scores decide, and the later wins a tie. */
export function winnerOf(earlier: Critique, later: Critique, preferences: (number | null)[]): Critique {
  const unanimous = [earlier, later].find(({ round }) => preferences.every((preferred) => preferred === round));
  return unanimous ?? (weightedScore(earlier) > weightedScore(later) ? earlier : later);
}

export function endingOfDesign(kept: Critique, threshold: number, how: string): Ending {
  const low = CRITERIA.filter((name) => (kept.opinion?.[name].score ?? 0) < threshold);
  return low.length === 0
    ? {
        outcome: "passed",
        reason: `Iteration ${kept.round} ${how}, and scores ${threshold} or more on all four criteria.`,
      }
    : { outcome: "failed", reason: `Iteration ${kept.round} ${how}, but is under ${threshold} for ${low.join(", ")}.` };
}

export function critiqueMarkdown(critique: Critique): string {
  const { round, opinion, measurements } = critique;
  const reasons = opinion ? CRITERIA.map((name) => `- ${name} ${opinion[name].score}: ${opinion[name].reason}`) : [];
  const measured = measurements.map((line) => `- ${line}`);
  return [
    `# Critique of iteration ${round}`,
    opinion?.critique ?? "It was not scored.",
    reasons.join("\n"),
    "## Measured",
    measured.join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
