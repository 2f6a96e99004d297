import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { Scores } from "../../domain/qa/rubric.ts";
import { Spec } from "../../domain/spec/spec.ts";
import { messageOf, UsageError } from "../../domain/util/errors.ts";
import { cellsOf, Plan } from "./plan.ts";

const Study = z.object({
  format: z.literal(1),
  id: z.string(),
  /** Journals hold full paths, so work goes on only with the folder and the run store where they began. */
  dir: z.string(),
  store: z.string(),
  plan: Plan,
});
export type Study = z.infer<typeof Study>;

const Purpose = z.enum(["criteria", "build", "start", "grade"]);
export type Purpose = z.infer<typeof Purpose>;

const Build = z.object({
  /** The run's own verdict, which is shown and never counted. */
  outcome: z.string(),
  reachedCap: z.boolean(),
  costUsd: z.number(),
  activeMs: z.number(),
  fallbackModels: z.array(z.string()),
});

const Launch = z.union([
  z.object({ by: z.enum(["manifest", "convention", "model"]) }),
  z.object({ failure: z.string() }),
]);
export type Launch = z.infer<typeof Launch>;

const Grade = z.object({
  /** In the order of the brief's criteria. */
  standings: z.array(z.enum(["passed", "failed", "unverified"])),
  scores: Scores.optional(),
});
export type Grade = z.infer<typeof Grade>;

/** Where one job stands: a brief's criteria, or a cell. Results are copied here, so that `prune` loses none. */
const JobRecord = z.object({
  /** The most that it may have spent by the time that it stops. It counts against the study's cap. */
  reservedUsd: z.number().default(0),
  /** A run that was given up still cost money. */
  runs: z
    .array(z.object({ purpose: Purpose, id: z.string(), usd: z.number(), isVoid: z.boolean().optional() }))
    .default([]),
  problem: z.string().optional(),
  criteria: Spec.optional(),
  build: Build.optional(),
  launch: Launch.optional(),
  grade: Grade.optional(),
});
export type JobRecord = z.infer<typeof JobRecord>;

export const isDone = ({ criteria, grade }: JobRecord): boolean => Boolean(criteria ?? grade);
export const spentBy = ({ runs }: JobRecord): number => runs.reduce((sum, { usd }) => sum + usd, 0);

export const jobsFolder = (dir: string): string => join(dir, "jobs");
export const jobFolder = (dir: string, job: string): string => join(jobsFolder(dir), job);
/** The builder's workspace, and the blinded copy. Every one is named `app`, as its name is shown to the evaluator. */
export const appFolder = (dir: string, job: string): string => join(jobFolder(dir, job), "app");
export const blindFolder = (dir: string, job: string): string => join(jobFolder(dir, job), "blind", "app");
export const pictureFile = (dir: string, job: string): string => join(jobFolder(dir, job), "screen.jpg");
export const runFolder = ({ store }: Study, run: string): string => join(store, "runs", run);

const studyFile = (dir: string): string => join(dir, "study.json");
const recordFile = (dir: string, job: string): string => join(jobFolder(dir, job), "record.json");

export const holdsStudy = (dir: string): boolean => existsSync(studyFile(dir));
export const readStudy = (dir: string): Study => read(studyFile(dir), Study);
export const writeStudy = (study: Study): void => write(studyFile(study.dir), study);

export function readRecord(dir: string, job: string): JobRecord {
  return existsSync(recordFile(dir, job)) ? read(recordFile(dir, job), JobRecord) : JobRecord.parse({});
}

export const isFinished = ({ dir, plan }: Pick<Study, "dir" | "plan">): boolean =>
  cellsOf(plan).every(({ id }) => isDone(readRecord(dir, id)));

/** Only for the holder of the job's lock. */
export const writeRecord = (dir: string, job: string, record: JobRecord): void => write(recordFile(dir, job), record);

export function madeFolder(path: string): string {
  mkdirSync(path, { recursive: true });
  return realpathSync(path);
}

function read<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch (error) {
    throw new UsageError(
      `${file} is damaged: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`,
    );
  }
}

/** A reader, or a crash, sees the old file or the new one. */
function write(file: string, value: unknown): void {
  madeFolder(dirname(file));
  writeFileSync(`${file}.new`, `${JSON.stringify(value, null, 2)}\n`, { flush: true });
  renameSync(`${file}.new`, file);
}
