import type { Crew, Job } from "../domain/ports/crew.ts";
import type { Ending } from "../domain/state/outcome.ts";

// A study settles its criteria in a run of their own, before any app exists.

const SETTLED: Ending = { outcome: "built", reason: "The study's criteria are settled." };

export async function writeCriteria({ planner }: Crew, job: Job): Promise<Ending> {
  await planner.plan("criteria", job.brief);
  return SETTLED;
}

/** The brief holds the user's criteria, one a line. */
export async function markCriteria({ evaluator }: Crew, job: Job): Promise<Ending> {
  await evaluator.adopt("criteria", job.brief);
  return SETTLED;
}
