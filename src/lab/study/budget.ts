import { readdirSync } from "node:fs";
import { join } from "node:path";
import { takeLock } from "../../journal/lock.ts";
import { jobFolder, jobsFolder, madeFolder, readRecord, readStudy, spentBy, writeRecord } from "./folder.ts";

// A run starts only once all that it could spend is set aside, so the study's cap never cuts a build short. The
// reservations lie in the jobs' records, where every process and machine sees them.

/** Sums of cents in floating point. */
const ROUNDING = 1e-9;

const jobsIn = (dir: string): string[] =>
  readdirSync(madeFolder(jobsFolder(dir))).filter((name) => !name.startsWith("."));

export async function waitForLock(folder: string, signal?: AbortSignal): Promise<() => void> {
  for (;;) {
    signal?.throwIfAborted();
    const unlock = await takeLock(madeFolder(folder));
    if (unlock) return unlock;
  }
}

/** Calls `keep`, which must record the reservation, if the cap covers `usd` for this job beside all the others. */
export async function reserve(dir: string, job: string, usd: number, keep: () => void): Promise<boolean> {
  const unlock = await waitForLock(join(dir, "purse"));
  try {
    const others = jobsIn(dir).flatMap((each) => (each === job ? [] : readRecord(dir, each)));
    const committed = others.reduce((sum, record) => sum + Math.max(record.reservedUsd, spentBy(record)), 0);
    // Read afresh, as the user may have changed the cap since a worker took this job.
    const isCovered = committed + usd <= readStudy(dir).plan.budget + ROUNDING;
    if (isCovered) keep();
    return isCovered;
  } finally {
    unlock();
  }
}

/** A job that was interrupted keeps its money for its retry. When a study is opened, it queues for it again. */
export async function releaseIdleReservations(dir: string): Promise<void> {
  for (const job of jobsIn(dir).filter((each) => readRecord(dir, each).reservedUsd > 0)) {
    const unlock = await takeLock(jobFolder(dir, job));
    if (unlock) writeRecord(dir, job, { ...readRecord(dir, job), reservedUsd: 0 });
    unlock?.();
  }
}
