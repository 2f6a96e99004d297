import { z } from "zod";
import { Settings } from "../../domain/settings/settings.ts";
import { shortHash } from "../short-hash.ts";
import { Part } from "./schema.ts";

const Brief = z.object({ name: z.string(), text: z.string(), criteria: z.array(z.string()).optional() });
export type Brief = z.infer<typeof Brief>;

const Variant = z.object({ name: z.string(), settings: Settings, without: Part.optional() });
export type Variant = z.infer<typeof Variant>;

/** A study with nothing left to a default, a flag or another file. */
export const Plan = z.object({
  title: z.string(),
  budget: z.number(),
  repeats: z.int(),
  briefs: z.array(Brief),
  /** The first is the baseline. */
  variants: z.tuple([Variant], Variant),
  /** Its `budget` is for one run: the criteria of one brief, or the grade of one app. */
  grader: Settings,
  /** The files that the criteria were read from, which no sandbox may show. */
  sources: z.array(z.string()).optional(),
  /** Names the script, where the model is a scripted one. */
  demo: z.string().optional(),
});
export type Plan = z.infer<typeof Plan>;

/** One build and its grade. */
export interface Cell {
  /** A hash. Roles see the paths of their folders, so no folder is named for a variant. */
  id: string;
  brief: Brief;
  variant: Variant;
  repeat: number;
}

export const criteriaId = ({ name }: Brief): string => shortHash("criteria", name);

/**
 * In the order in which they start: a block of every variant at a time, shuffled within the block. A study that stops
 * early is then balanced, and a model service that changes over the days touches every variant alike.
 */
export function cellsOf({ repeats, briefs, variants }: Plan): Cell[] {
  const block = (brief: Brief, repeat: number): Cell[] =>
    variants
      .map((variant) => ({ id: shortHash(brief.name, variant.name, repeat), brief, variant, repeat }))
      .sort((first, second) => (first.id < second.id ? -1 : 1));
  return Array.from({ length: repeats }, (_, index) => briefs.flatMap((brief) => block(brief, index + 1))).flat();
}

/** The ids of all the work. A stage starts when the one before it is done. */
export function stagesOf(plan: Plan): string[][] {
  return [plan.briefs.map(criteriaId), cellsOf(plan).map(({ id }) => id)];
}

export const cellName = ({ brief, variant, repeat }: Cell): string => `${brief.name} / ${variant.name} / ${repeat}`;

/** What the study would cost if each build and grade used all of its own cap. */
export function costAtCaps(plan: Plan): number {
  const { budget: grading } = plan.grader;
  return cellsOf(plan).reduce(
    (sum, { variant }) => sum + variant.settings.budget + grading,
    plan.briefs.length * grading,
  );
}

/** What differs in a way that would make old and new results incomparable. Money and repeats do not. */
export function changesBetween(begun: Plan, wanted: Plan): string[] {
  const design = ({ briefs, variants, grader, demo }: Plan) => ({
    demo,
    baseline: variants[0].name,
    briefs: Object.fromEntries(briefs.map(({ name, text, criteria }) => [name, { text, criteria }])),
    variants: Object.fromEntries(variants.map(({ name, settings }) => [name, settings])),
    grader: { ...grader, budget: undefined },
  });
  return pathsThatDiffer(design(begun), design(wanted), []);
}

function pathsThatDiffer(first: unknown, second: unknown, path: string[]): string[] {
  const isMap = (value: unknown): value is Record<string, unknown> =>
    typeof value === "object" && !Array.isArray(value);
  if (!isMap(first) || !isMap(second)) return JSON.stringify(first) === JSON.stringify(second) ? [] : [path.join(".")];
  return Object.keys({ ...first, ...second }).flatMap((key) =>
    pathsThatDiffer(first[key], second[key], [...path, key]),
  );
}
