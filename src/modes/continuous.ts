import type { Crew, Job } from "../domain/ports/crew.ts";
import type { Ending } from "../domain/state/outcome.ts";
import { rounds } from "./rounds.ts";

/** Plan, build everything in one conversation, then test and repair until it passes. */
export async function continuous(crew: Crew, job: Job): Promise<Ending> {
  await crew.planner.plan("plan", job.brief);
  return crew.referee.conclude(await rounds(crew));
}
