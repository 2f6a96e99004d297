import type { Crew, Job } from "../domain/ports/crew.ts";
import { REVISION_STEP } from "../domain/qa/prompt-revision.ts";
import type { Ending } from "../domain/state/outcome.ts";

/** One reading of where the evaluator was wrong. Whether the change helps is measured afterwards, on other apps. */
export async function tune({ tuner }: Crew, job: Job): Promise<Ending> {
  const revision = await tuner.propose(REVISION_STEP, job.brief);
  return revision
    ? { outcome: "built", reason: "A change to the evaluator is proposed." }
    : { outcome: "failed", reason: "No change to the evaluator was proposed." };
}
