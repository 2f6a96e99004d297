import { DIMENSIONS } from "../../domain/qa/rubric.ts";
import { type Criterion, criteriaOf } from "../../domain/spec/spec.ts";
import { mean, sum } from "../arithmetic.ts";
import { appFolder, type Grade, type JobRecord, type Purpose, readRecord, type Study, spentBy } from "./folder.ts";
import { type Cell, cellsOf, criteriaId, type Plan, stagesOf, type Variant } from "./plan.ts";
import type { Part } from "./schema.ts";
import { directionOf, type Estimate, estimateDifference, estimateMean, type Sample } from "./statistics.ts";

export interface CellResult extends Pick<JobRecord, "build" | "launch" | "grade" | "problem"> {
  id: string;
  brief: string;
  variant: string;
  repeat: number;
  dir: string;
  /** The share of the criteria that passed, from 0 to 1. A cell without one counts nowhere. */
  quality?: number;
  runs: Partial<Record<Purpose, string>>;
  spendUsd: number;
}

export type Measures = Partial<Record<keyof typeof MEASURES, Estimate>>;

export interface VariantComparison extends Measures {
  variant: string;
  /** For a part, the measures are the baseline's less the variant's. Otherwise, the variant's less the baseline's. */
  part?: Part;
  call: "helps" | "hurts" | "too few runs to tell";
  qualityByBrief: Record<string, number | undefined>;
}

/** All that is known of a study, as plain data. `--json` prints it, and the report is made from it. */
export interface Results {
  study: string;
  title: string;
  dir: string;
  scripted: boolean;
  outcome: "finished" | "paused";
  reason: string;
  budgetUsd: number;
  spendUsd: number;
  baseline: string;
  briefs: { name: string; text: string; criteria: Criterion[] }[];
  variants: ({ name: string; graded: number } & Measures)[];
  comparisons: VariantComparison[];
  cells: CellResult[];
}

function meanScore({ scores }: Grade): number | undefined {
  return mean(DIMENSIONS.flatMap((name) => scores?.[name]?.score ?? []));
}

const MEASURES = {
  quality: (cell: CellResult) => cell.quality,
  costUsd: (cell: CellResult) => cell.build?.costUsd,
  activeMs: (cell: CellResult) => cell.build?.activeMs,
  score: (cell: CellResult) => cell.grade && meanScore(cell.grade),
};

/** On criteria, builds and grading, with the runs that were given up. */
export function spendOf({ dir, plan }: Study): number {
  const spends = stagesOf(plan).flatMap((jobs) => jobs.map((job) => spentBy(readRecord(dir, job))));
  return Number(sum(spends).toFixed(6));
}

export function resultsOf(study: Study, whyPaused: string): Results {
  const { id, dir, plan } = study;
  const cells = cellsOf(plan).map((cell) => cellResult(dir, cell));
  const isFinished = cells.every(({ grade }) => grade);
  return {
    study: id,
    title: plan.title,
    dir,
    scripted: plan.demo !== undefined,
    outcome: isFinished ? "finished" : "paused",
    reason: isFinished ? "Every cell is graded." : whyPaused,
    budgetUsd: plan.budget,
    spendUsd: spendOf(study),
    baseline: plan.variants[0].name,
    briefs: plan.briefs.map((brief) => {
      const spec = readRecord(dir, criteriaId(brief)).criteria;
      return { name: brief.name, text: brief.text, criteria: spec ? criteriaOf(spec) : [] };
    }),
    ...analyse(plan, cells),
    cells,
  };
}

function cellResult(dir: string, { id, brief, variant, repeat }: Cell): CellResult {
  const record = readRecord(dir, id);
  const { build, launch, grade, problem } = record;
  return {
    id,
    brief: brief.name,
    variant: variant.name,
    repeat,
    dir: appFolder(dir, id),
    quality: grade && grade.standings.filter((standing) => standing === "passed").length / grade.standings.length,
    runs: Object.fromEntries(record.runs.filter((run) => !run.isVoid).map((run) => [run.purpose, run.id])),
    spendUsd: spentBy(record),
    build,
    launch,
    grade,
    problem,
  };
}

export function analyse(plan: Plan, cells: CellResult[]): Pick<Results, "variants" | "comparisons"> {
  const graded = cells.filter(({ grade }) => grade);
  const runsOf = (variant: Variant, brief?: string): CellResult[] =>
    graded.filter((cell) => cell.variant === variant.name && (brief === undefined || cell.brief === brief));
  const sampleOf = (variant: Variant, brief: string, measure: keyof Measures): Sample => {
    const runs = runsOf(variant, brief);
    const steps = {
      quality: 1 / (runs[0]?.grade?.standings.length ?? 1),
      score: 1 / DIMENSIONS.length,
      costUsd: 0,
      activeMs: 0,
    };
    return { values: runs.flatMap((cell) => MEASURES[measure](cell) ?? []), step: steps[measure] };
  };
  const eachMeasure = (estimate: (measure: keyof Measures) => Estimate | undefined): Measures =>
    Object.fromEntries((Object.keys(MEASURES) as (keyof Measures)[]).map((measure) => [measure, estimate(measure)]));

  const briefs = plan.briefs.map(({ name }) => name);
  // In an unfinished study, a variant that has met only the easy brief must not look the best.
  const begun = plan.variants.filter((variant) => runsOf(variant).length > 0);
  const shared = briefs.filter((brief) => begun.every((variant) => runsOf(variant, brief).length > 0));
  const [baseline, ...others] = plan.variants;

  function compare(variant: Variant): VariantComparison {
    const [first, second] = variant.without ? [baseline, variant] : [variant, baseline];
    const difference = (among: string[], measure: keyof Measures): Estimate | undefined =>
      estimateDifference(
        among.map((brief) => [sampleOf(first, brief, measure), sampleOf(second, brief, measure)]),
        others.length,
      );
    const measures = eachMeasure((measure) => {
      const [least, most] = RANGES[measure];
      return possible(difference(briefs, measure), [least - most, most - least]);
    });
    const direction = directionOf(measures.quality);
    return {
      variant: variant.name,
      part: variant.without,
      call: direction ? ({ up: "helps", down: "hurts" } as const)[direction] : "too few runs to tell",
      ...measures,
      qualityByBrief: Object.fromEntries(briefs.map((brief) => [brief, difference([brief], "quality")?.mean])),
    };
  }

  return {
    variants: plan.variants.map((variant) => ({
      name: variant.name,
      graded: runsOf(variant).length,
      ...eachMeasure((measure) =>
        possible(estimateMean(shared.map((brief) => sampleOf(variant, brief, measure))), RANGES[measure]),
      ),
    })),
    comparisons: others.map(compare),
  };
}

const RANGES: Record<keyof Measures, [number, number]> = {
  quality: [0, 1],
  costUsd: [0, Number.POSITIVE_INFINITY],
  activeMs: [0, Number.POSITIVE_INFINITY],
  score: [1, 10],
};

function possible(estimate: Estimate | undefined, [least, most]: [number, number]): Estimate | undefined {
  if (!estimate?.interval) return estimate;
  const [low, high] = estimate.interval;
  return { ...estimate, interval: [Math.max(least, low), Math.min(most, high)] };
}
