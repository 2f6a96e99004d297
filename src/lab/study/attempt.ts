import { messageOf, UsageError } from "../../domain/util/errors.ts";
import { waitForLock } from "./budget.ts";
import { runCell } from "./cell.ts";
import { settleCriteria } from "./criteria.ts";
import { isDone, jobFolder, readStudy } from "./folder.ts";
import type { Host } from "./host.ts";
import { StudyJob, Unfunded } from "./job.ts";
import { cellsOf, criteriaId } from "./plan.ts";
import type { Attempt } from "./schedule.ts";

/**
 * Takes one job as far as it will go. Any number of processes may call this for the same job: they take turns at its
 * lock, and each goes on from what the last one recorded. A stop, or a machine that is not set up, is thrown.
 */
export async function attemptJob(dir: string, id: string, host: Host): Promise<Attempt> {
  const study = readStudy(dir);
  const brief = study.plan.briefs.find((each) => criteriaId(each) === id);
  const cell = cellsOf(study.plan).find((each) => each.id === id);
  const work = brief ? (job: StudyJob) => settleCriteria(job, brief) : cell && ((job: StudyJob) => runCell(job, cell));
  if (!work) throw new Error(`The study in ${dir} has no job ${id}.`);

  const unlock = await waitForLock(jobFolder(dir, id), host.signal);
  try {
    const job = new StudyJob(study, id, host);
    return isDone(job.record) ? "done" : await attempt(job, work);
  } finally {
    unlock();
  }
}

async function attempt(job: StudyJob, work: (job: StudyJob) => Promise<void>): Promise<Attempt> {
  try {
    job.note({ problem: undefined });
    await work(job);
    job.note({ reservedUsd: 0 });
    return "done";
  } catch (error) {
    job.host.signal.throwIfAborted();
    if (error instanceof Unfunded) {
      job.note({ reservedUsd: 0 });
      return "unfunded";
    }
    job.note({ reservedUsd: 0, problem: messageOf(error) });
    if (error instanceof UsageError) throw error;
    return "faulted";
  }
}
