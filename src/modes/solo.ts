import type { Crew, Job } from "../domain/ports/crew.ts";
import type { Ending } from "../domain/state/outcome.ts";

/** The baseline: one agent and the raw brief. Nothing is tested, so nothing is ever `passed`. */
export async function solo({ generator }: Crew, job: Job): Promise<Ending> {
  const { worked } = await generator.buildAlone("build", job.brief);
  return worked
    ? { outcome: "built", reason: "The generator finished. Solo mode tests nothing." }
    : { outcome: "failed", reason: "The generator left no files, or did not finish." };
}
