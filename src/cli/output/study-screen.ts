import { join } from "node:path";
import { quote } from "shell-quote";
import { modelsInWords } from "../../domain/settings/role-models.ts";
import { criteriaOf } from "../../domain/spec/spec.ts";
import { dollars } from "../../domain/state/spend.ts";
import { counted, oneLine } from "../../domain/util/text.ts";
import { REPORT_FILE } from "../../domain/views/routes.ts";
import { type JobRecord, readRecord, type Study, spentBy } from "../../lab/study/folder.ts";
import { DIFFERENCES, intervalText, LEVELS, shapeOf, subjectOf, whyNoCall } from "../../lab/study/format.ts";
import { cellName, cellsOf, costAtCaps, criteriaId, type Plan } from "../../lab/study/plan.ts";
import type { Measures, Results } from "../../lab/study/results.ts";
import type { Flags } from "../flags.ts";
import { SCRIPTED_NOTICE } from "./last-screen.ts";
import { aligned, colorsFor, plain, printJson, say } from "./terminal.ts";

const LOOK_EVERY_MS = 1000;

export function planLines(plan: Plan, dir: string): string[] {
  const { budget, grader, variants } = plan;
  const most = costAtCaps(plan);
  const width = Math.max(...variants.map(({ name }) => name.length));
  return [
    `${oneLine(plan.title, 100)}: ${shapeOf(plan)}, in ${dir}`,
    plan.demo && SCRIPTED_NOTICE,
    ...variants.map(
      ({ name, settings }) =>
        `  ${name.padEnd(width)}  ${settings.mode}, ${modelsInWords(settings)}, up to ${dollars(settings.budget)} a build`,
    ),
    `The grader is ${grader.model}, with up to ${dollars(grader.budget)} an app.`,
    `The cap is ${dollars(budget)} for criteria, builds and grading together. With every run at its own cap they would take ${dollars(most)}${most > budget ? ", so the study may pause before its end" : ""}.`,
    whyNoCall(plan),
  ].flatMap((line) => line || []);
}

export function printDryRun(plan: Plan, dir: string, { json }: Flags): void {
  if (json) printJson({ dir, cells: cellsOf(plan).length, costAtCapsUsd: costAtCaps(plan), ...plan });
  else console.log(plain(planLines(plan, dir).join("\n")));
}

function standingOf({ criteria, build, launch, grade, problem, reservedUsd, runs }: JobRecord): string | undefined {
  if (criteria) return `${counted(criteriaOf(criteria).length, "criterion", "criteria")} settled`;
  if (launch && "failure" in launch) return `does not start: ${oneLine(launch.failure, 100)}`;
  if (grade)
    return `${grade.standings.filter((each) => each === "passed").length} of ${grade.standings.length} criteria pass`;
  if (problem) return `interrupted: ${oneLine(problem, 200)}`;
  if (reservedUsd === 0 || runs.length === 0 || runs[0]?.purpose === "criteria") return undefined;
  return build ? `built for ${dollars(build.costUsd)}, being graded` : `being built in run ${runs.at(-1)?.id}`;
}

/** Reads the jobs' records, so it shows this machine's work and a fleet's alike. Returns how to stop. */
export function followProgress({ dir, plan }: Study): () => void {
  const jobs = [
    ...plan.briefs.map((brief) => ({ id: criteriaId(brief), name: brief.name })),
    ...cellsOf(plan).map((cell) => ({ id: cell.id, name: cellName(cell) })),
  ];
  const shown = new Map(jobs.map(({ id }) => [id, standingOf(readRecord(dir, id))]));
  const look = (): void => {
    const records = jobs.map((job) => ({ ...job, record: readRecord(dir, job.id) }));
    const graded = records.filter(({ record }) => record.grade).length;
    const spent = records.reduce((sum, { record }) => sum + spentBy(record), 0);
    const gauges = `${graded} of ${jobs.length - plan.briefs.length} graded · ${dollars(spent)} of ${dollars(plan.budget)}`;
    for (const { id, name, record } of records) {
      const standing = standingOf(record);
      if (standing && standing !== shown.get(id)) say(`[${gauges}] ${name}: ${standing}`);
      shown.set(id, standing);
    }
  };
  const timer = setInterval(look, LOOK_EVERY_MS);
  return () => {
    clearInterval(timer);
    look();
  };
}

function figure(measures: Measures, measure: keyof Measures, formats: typeof LEVELS): string {
  const [estimate, format] = [measures[measure], formats[measure]];
  return estimate ? `${format(estimate.mean)} (${intervalText(estimate, format)})` : "–";
}

export function printResults(results: Results, { json }: Flags): void {
  const report = join(results.dir, REPORT_FILE);
  if (json) printJson({ ...results, report });
  else console.log(resultsText(results, report));
}

function resultsText(results: Results, report: string): string {
  const { bold, dim } = colorsFor(process.stdout);
  const { outcome, reason, variants, comparisons, baseline } = results;
  const titled = (rows: string[][]): string =>
    aligned(rows)
      .map((line, index) => `  ${index === 0 ? dim(line) : line}`)
      .join("\n");
  const calls = comparisons.map((each) => [
    each.part ? subjectOf(each) : `${each.variant}, against ${baseline}`,
    each.call,
    figure(each, "quality", DIFFERENCES),
  ]);
  const means = variants.map((each) => [
    each.name,
    String(each.graded),
    ...(["quality", "costUsd", "activeMs"] as const).map((measure) => figure(each, measure, LEVELS)),
  ]);
  const blocks = [
    `${bold(outcome === "finished" ? "Finished." : "Paused.")} ${plain(reason)}`,
    titled([["Variant", "Apps", "Criteria passed", "Cost of a build", "Time"], ...means]),
    calls.length > 0 && titled([["Difference", "Call", "Criteria passed, in points"], ...calls]),
    [
      `Spent ${dollars(results.spendUsd)} of ${dollars(results.budgetUsd)}.`,
      `Report: ${plain(report)}`,
      ...(outcome === "paused" ? [`To go on: whetstone study ${plain(quote([results.dir]))}`] : []),
    ].join("\n"),
    results.scripted && dim(SCRIPTED_NOTICE),
  ];
  return `\n${blocks.filter(Boolean).join("\n\n")}`;
}
