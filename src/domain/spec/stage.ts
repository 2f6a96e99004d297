import { z } from "zod";

/** A part of the spec that is built and tested in rounds of its own: a sprint, or one feature. */
export const Stage = z.object({
  kind: z.enum(["sprint", "feature"]),
  key: z.string(),
  title: z.string(),
  /** The criteria that are new in it. */
  due: z.array(z.string()),
  /** The criteria that wait for a later stage. All others count, so what an earlier stage left open is carried on. */
  later: z.array(z.string()),
  /** Whether its rounds include the journeys and the scores. */
  scored: z.boolean(),
});
export type Stage = z.infer<typeof Stage>;

export const StageDraft = z.strictObject({
  title: z.string().trim().min(1),
  stories: z.array(z.string()).min(1).describe("Story ids, such as F2.1"),
});
export type StageDraft = z.infer<typeof StageDraft>;

/** Why these stages are not a way through all the criteria; nothing when they are. */
export function whyNoPartition(drafts: StageDraft[], ids: string[]): string | undefined {
  const named = drafts.flatMap(({ stories }) => stories);
  const problems = {
    "These are not in the spec": named.filter((id) => !ids.includes(id)),
    "These are listed twice": named.filter((id, index) => named.indexOf(id) !== index),
    "These are left out": ids.filter((id) => !named.includes(id)),
  };
  const lines = Object.entries(problems).flatMap(([what, which]) =>
    which.length > 0 ? `${what}: ${which.join(", ")}.` : [],
  );
  return lines.join(" ") || undefined;
}

/** Each sprint is scored. Single features are too small for that, so only the last is, with the whole app. */
export function stagesOf(kind: Stage["kind"], drafts: StageDraft[]): Stage[] {
  return drafts.map(({ title, stories }, index) => ({
    kind,
    key: `${kind}-${index + 1}`,
    title: `${kind} ${index + 1} of ${drafts.length}, ${title}`,
    due: stories,
    later: drafts.slice(index + 1).flatMap((draft) => draft.stories),
    scored: kind === "sprint" || index === drafts.length - 1,
  }));
}
