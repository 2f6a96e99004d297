import type { Crew, Job } from "../domain/ports/crew.ts";
import type { Review } from "../domain/qa/stopping.ts";
import type { Talk } from "../domain/spec/contract.ts";
import type { Ending } from "../domain/state/outcome.ts";
import { rounds } from "./rounds.ts";

/** Cut the spec into sprints. For each, agree a contract before any code, then build, test and repair against it. */
export async function sprints(crew: Crew, job: Job): Promise<Ending> {
  const { planner, generator, evaluator, referee } = crew;
  await planner.plan("plan", job.brief);
  let reviews: Review[] = [];
  for (const sprint of await planner.cutIntoSprints("sprints")) {
    let talk: Talk | undefined;
    for (let count = 1; count <= job.talks && !talk?.answer.agreed; count++) {
      const proposal = await generator.propose(`${sprint.key}/proposal-${count}`, sprint, talk);
      if (proposal === null) break;
      talk = await evaluator.answer(`${sprint.key}/answer-${count}`, sprint, proposal);
    }
    reviews = await rounds(crew, await referee.settle(`${sprint.key}/contract`, sprint, talk));
  }
  return referee.conclude(reviews);
}
