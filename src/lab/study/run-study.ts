import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { dollars } from "../../domain/state/spend.ts";
import { messageOf, UsageError } from "../../domain/util/errors.ts";
import { oneLine } from "../../domain/util/text.ts";
import { REPORT_FILE } from "../../domain/views/routes.ts";
import { systemClock } from "../../journal/clock.ts";
import { keepAwake } from "../../run/watchdog.ts";
import { attemptJob } from "./attempt.ts";
import { isFinished, readRecord, type Study } from "./folder.ts";
import type { Host } from "./host.ts";
import { cellsOf, stagesOf } from "./plan.ts";
import { studyReport } from "./report/report.ts";
import { type Results, resultsOf, spendOf } from "./results.ts";
import { follow, type Stop } from "./schedule.ts";

const REFRESH_EVERY_MS = 60_000;

/** Sees a study's jobs done, here or on a fleet. */
export type Dispatch = (study: Study) => Promise<Stop>;

export function locally(host: Host, parallel: number): Dispatch {
  return async ({ dir, plan }) => {
    const { clock = systemClock, signal } = host;
    const letSleep = keepAwake(host.env);
    return follow(
      { stages: stagesOf(plan), parallel },
      {
        attempt: (job) => attemptJob(dir, job, host),
        sleep: (ms) => clock.waitUntil(clock.now() + ms, signal),
      },
    ).finally(letSleep);
  };
}

/** Takes a study to its end or its next pause, and leaves its report. A `UsageError` means that nothing was spent. */
export async function runStudy(study: Study, dispatch: Dispatch, signal: AbortSignal): Promise<Results> {
  const spentBefore = spendOf(study);
  const stopRefreshing = refreshReport(study);
  let whyPaused: string;
  try {
    whyPaused = explain(isFinished(study) ? "finished" : await dispatch(study), study);
  } catch (error) {
    if (error instanceof UsageError && !signal.aborted && spendOf(study) === spentBefore) throw error;
    whyPaused = messageOf(signal.aborted ? signal.reason : error);
  } finally {
    await stopRefreshing();
  }
  const results = resultsOf(study, whyPaused);
  await writeFile(join(study.dir, "results.json"), `${JSON.stringify(results, null, 2)}\n`);
  await writeReport(study, results);
  return results;
}

async function writeReport(study: Study, results: Results): Promise<void> {
  await writeFile(join(study.dir, REPORT_FILE), await studyReport(study, results));
}

/** A study can take days. A refresh that fails is no reason to stop it, and the last report is not one of these. */
function refreshReport(study: Study): () => Promise<void> {
  let writing = Promise.resolve();
  const timer = setInterval(() => {
    writing = writing
      .then(() => writeReport(study, resultsOf(study, "It was under way when this was written.")))
      .catch(() => {});
  }, REFRESH_EVERY_MS);
  return () => {
    clearInterval(timer);
    return writing;
  };
}

function explain(stop: Stop, study: Study): string {
  const { dir, plan } = study;
  if (stop === "finished") return "Cells were added while it was under way.";
  if (stop === "unfunded") {
    const left = dollars(Math.max(0, plan.budget - spendOf(study)));
    const next = cellsOf(plan).find(({ id }) => !readRecord(dir, id).grade);
    const cost = dollars((next?.variant.settings.budget ?? 0) + plan.grader.budget);
    return `The ${left} left of the ${dollars(plan.budget)} cap does not cover the next cell, which may take ${cost} in all. Raise it with --budget.`;
  }
  const problems = new Set(stagesOf(plan).flatMap((jobs) => jobs.flatMap((job) => readRecord(dir, job).problem ?? [])));
  const causes = [...problems].slice(0, 3).map((problem) => oneLine(problem, 400));
  return `Some work kept failing, and is not counted. ${causes.join(" ") || "No worker could do it: see their logs."}`;
}
