import type { Crew, Job } from "../domain/ports/crew.ts";
import type { Ending } from "../domain/state/outcome.ts";
import { rounds } from "./rounds.ts";

/** One generator lays the foundation. Builders then share each round's work, and only the merged app is tested. */
export async function parallel(crew: Crew, job: Job): Promise<Ending> {
  const { planner, generator, referee } = crew;
  await planner.plan("plan", job.brief);
  await generator.layFoundation("foundation");
  return referee.conclude(await rounds({ ...crew, generator: { ...generator, build: generator.buildInParallel } }));
}
