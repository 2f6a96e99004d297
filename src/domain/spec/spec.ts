import { z } from "zod";

const prose = z.string().trim().min(1);

/** A kind of outcome that lies outside the page, so that a check could pass without ever reading it. */
export const Promised = z.enum([
  "stored-on-server",
  "stored-in-browser",
  "mailed",
  "downloaded",
  "heard",
  "seen-by-another",
]);
export type Promised = z.infer<typeof Promised>;

export const Criterion = z.object({
  id: z.string(),
  text: z.string(),
  source: z.enum(["brief", "planner", "user", "contract", "earlier", "generator", "extension"]),
  kind: z.enum(["checked", "content", "judged"]),
  /** A user story is proved by an action in the browser; other criteria may be proved through the API. */
  story: z.boolean(),
  /** It claims that data is kept, so its check must restart the app. */
  keepsData: z.boolean(),
  promises: z.array(Promised).optional(),
  /** The passages of a long brief that it stands for. */
  quotes: z.array(z.string()).optional(),
});
export type Criterion = z.infer<typeof Criterion>;

export const StoryDraft = z.strictObject({
  text: prose,
  source: z.enum(["brief", "planner"]),
  kind: Criterion.shape.kind.default("checked"),
  keepsData: z.boolean().default(false),
  promises: Criterion.shape.promises,
});

/** A story beyond the first spec. It is always checked, since no role may ease its own. */
export const ExtraStory = StoryDraft.omit({ source: true, kind: true });
export type ExtraStory = z.infer<typeof ExtraStory>;

/** Features that do not need each other can be built at once. */
const needs = z
  .array(z.string())
  .optional()
  .describe(
    "Titles of earlier features that it cannot be built without, given the frame and the sample data. Few have any",
  );

export const ExtraFeature = z.strictObject({
  title: prose,
  description: prose,
  needs,
  stories: z.array(ExtraStory).min(1),
});
export type ExtraFeature = z.infer<typeof ExtraFeature>;

const sections = {
  name: prose,
  overview: prose,
  audience: prose,
  dataModel: prose.describe("What is kept, and the sample data that the app starts with"),
  design: prose,
  ai: z.string().optional().describe("How the AI features work. Leave out if there are none"),
  stack: z.string().optional().describe("Only where your task says to set it"),
  keepSmall: z
    .boolean()
    .optional()
    .describe("Set where the brief asks for the whole app to be small, or for no more than it lists"),
  discards: z
    .array(prose)
    .optional()
    .describe("In a change: each stored table, table.column or file that the brief asks to erase or encrypt"),
  assumptions: z.array(prose).default([]),
};

/** A spec as the planner submits it, before its stories have ids. */
export const SpecDraft = z
  .strictObject({
    ...sections,
    replaces: z
      .array(z.string())
      .optional()
      .describe("In a follow-up: the earlier criteria that the change makes untrue"),
    features: z
      .array(z.strictObject({ title: prose, description: prose, needs, stories: z.array(StoryDraft).min(1) }))
      .min(1),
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

const UserStory = StoryDraft.omit({ source: true });
type UserStory = z.infer<typeof UserStory>;

/** A spec as the user may leave it after `--review-plan`. A story can be a plain line of text. */
export const EditedSpec = z.strictObject({
  ...sections,
  features: z
    .array(
      z.strictObject({
        title: prose,
        description: z.string().default(""),
        needs,
        stories: z
          .array(z.preprocess((story) => (typeof story === "string" ? { text: story } : story), UserStory))
          .min(1),
      }),
    )
    .min(1),
});
export type EditedSpec = z.output<typeof EditedSpec>;

/** What the generator and the evaluator settled on for one sprint. Its lines are criteria too. */
export const Contract = z.object({
  title: z.string(),
  approach: z.string(),
  agreed: z.boolean(),
  criteria: z.array(Criterion),
});
export type Contract = z.infer<typeof Contract>;

export const Spec = z.object({
  name: z.string(),
  overview: z.string(),
  audience: z.string(),
  dataModel: z.string(),
  design: z.string(),
  ai: z.string().optional(),
  stack: z.string().optional(),
  /** Nobody is to add to it. */
  keepSmall: z.boolean().optional(),
  /** What a change need not keep of the data that the app had. */
  discards: z.array(z.string()).optional(),
  assumptions: z.array(z.string()),
  features: z.array(z.object({ title: z.string(), description: z.string(), needs, criteria: z.array(Criterion) })),
  contracts: z.array(Contract).optional(),
});
export type Spec = z.infer<typeof Spec>;

type Story = Omit<Criterion, "id" | "story">;
type Unnumbered = Omit<SpecDraft, "features" | "replaces"> & {
  features: { title: string; description: string; needs?: string[]; stories: Story[] }[];
};

function numbered(prefix: string, stories: Story[]): Criterion[] {
  return stories.map((story, index) => ({ id: `${prefix}.${index + 1}`, ...story, story: true }));
}

export function numberSpec({ features, ...rest }: Unnumbered): Spec {
  return {
    ...rest,
    features: features.map(({ stories, ...feature }, index) => ({
      ...feature,
      criteria: numbered(`F${index + 1}`, stories),
    })),
  };
}

/** A criterion is never reworded, only dropped and added anew, so that no old check passes for new words. */
export function reviseSpec(spec: Spec, prefix: string, add: UserStory[], drop: string[]): Spec {
  const without = <Group extends { criteria: Criterion[] }>(group: Group): Group => ({
    ...group,
    criteria: group.criteria.filter(({ id }) => !drop.includes(id)),
  });
  const criteria = numbered(
    prefix,
    add.map((story) => ({ ...story, source: "user" })),
  );
  const added =
    criteria.length > 0
      ? [{ title: "From the owner's notes", description: "Asked for during the run.", criteria }]
      : [];
  return { ...spec, features: [...spec.features.map(without), ...added], contracts: spec.contracts?.map(without) };
}

/** The spec with more features, numbered on from its own. */
export function extendSpec(spec: Spec, features: ExtraFeature[]): Spec {
  const added = features.map(({ stories, ...feature }, index) => ({
    ...feature,
    criteria: numbered(
      `F${spec.features.length + index + 1}`,
      stories.map((story) => ({ ...story, kind: "checked", source: "extension" })),
    ),
  }));
  return { ...spec, features: [...spec.features, ...added] };
}

/** The spec with what the generator built beyond it in a round. A story that it has already is passed over. */
export function withAdditions(spec: Spec, round: number, stories: ExtraStory[]): Spec {
  const title = `Added in round ${round}`;
  const known = criteriaOf(spec).map(({ text }) => text);
  const earlier = spec.features.find((feature) => feature.title === title);
  const added = stories
    .filter(({ text }, index) => !known.includes(text) && stories.findIndex((each) => each.text === text) === index)
    .map((story): Story => ({ ...story, kind: "checked", source: "generator" }));
  if (added.length === 0) return spec;
  const criteria = numbered(`A${round}`, [...(earlier?.criteria ?? []), ...added]);
  const feature = { title, description: "The generator built these beyond the spec.", criteria };
  const features = earlier
    ? spec.features.map((each) => (each === earlier ? feature : each))
    : [...spec.features, feature];
  return { ...spec, features };
}

/** Whether a criterion came neither from the user nor from the first spec. */
export const isExtra = ({ source }: Criterion): boolean => source === "generator" || source === "extension";

export function criteriaOf(spec: Spec): Criterion[] {
  return [...spec.features, ...(spec.contracts ?? [])].flatMap(({ criteria }) => criteria);
}

/** The criteria that this run is to make true, as opposed to keep true. */
export function newCriteriaOf(spec: Spec): Criterion[] {
  return criteriaOf(spec).filter(({ source }) => source !== "earlier");
}

/** Whether a feature is the one that holds what earlier runs proved. */
export const isEarlier = ({ criteria }: Spec["features"][number]): boolean => criteria[0]?.source === "earlier";
