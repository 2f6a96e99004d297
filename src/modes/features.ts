import type { Crew, Job } from "../domain/ports/crew.ts";
import type { Review } from "../domain/qa/stopping.ts";
import type { Ending } from "../domain/state/outcome.ts";
import { rounds } from "./rounds.ts";

/** An initializer sets the project up and lists its features. A fresh coder takes each, from the last one's handoff. */
export async function features(crew: Crew, job: Job): Promise<Ending> {
  await crew.planner.plan("plan", job.brief);
  let reviews: Review[] = [];
  for (const feature of await crew.generator.initialize("initialize")) reviews = await rounds(crew, feature);
  return crew.referee.conclude(reviews);
}
