import { z } from "zod";

const prose = z.string().trim().min(1);

export const Criterion = z.object({
  id: z.string(),
  text: z.string(),
  source: z.enum(["brief", "planner", "user"]),
  kind: z.enum(["checked", "content", "judged"]),
  /** A user story is proved by an action in the browser; other criteria may be proved through the API. */
  story: z.boolean(),
  /** It claims that data is kept, so its check must restart the app. */
  keepsData: z.boolean(),
});
export type Criterion = z.infer<typeof Criterion>;

export const StoryDraft = z.strictObject({
  text: prose,
  source: z.enum(["brief", "planner"]),
  kind: Criterion.shape.kind.default("checked"),
  keepsData: z.boolean().default(false),
});

const sections = {
  name: prose,
  overview: prose,
  audience: prose,
  dataModel: prose,
  design: prose,
  ai: z.string().optional(),
  assumptions: z.array(prose).default([]),
};

/** A spec as the planner submits it, before its stories have ids. */
export const SpecDraft = z
  .strictObject({
    ...sections,
    features: z.array(z.strictObject({ title: prose, description: prose, stories: z.array(StoryDraft).min(1) })).min(1),
  })
  .superRefine(({ features }, context) => {
    const stories = features.flatMap((feature) => feature.stories);
    const complain = (message: string): void => context.addIssue({ code: "custom", path: ["features"], message });
    if (stories.length === 0) return;
    if (!stories.some((story) => story.source === "brief")) complain("no story is marked as coming from the brief");
    if (stories.filter((story) => story.kind === "judged").length * 3 > stories.length) {
      complain("more than a third of the stories are judged; reword them as behaviour that a check can prove");
    }
  });
export type SpecDraft = z.infer<typeof SpecDraft>;

export const Spec = z.object({
  ...sections,
  features: z.array(z.object({ title: z.string(), description: z.string(), criteria: z.array(Criterion) })),
});
export type Spec = z.infer<typeof Spec>;

export function numberSpec({ features, ...rest }: SpecDraft): Spec {
  return {
    ...rest,
    features: features.map(({ stories, ...feature }, featureIndex) => ({
      ...feature,
      criteria: stories.map((story, index) => ({ id: `F${featureIndex + 1}.${index + 1}`, ...story, story: true })),
    })),
  };
}

export function criteriaOf(spec: Spec): Criterion[] {
  return spec.features.flatMap((feature) => feature.criteria);
}
