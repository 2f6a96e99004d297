import type { Crew, Ending, Job } from "../domain/crew.ts";
import type { Review } from "../domain/rounds.ts";

/** Plan, build everything in one conversation, then test and repair until it passes. */
export async function continuous({ planner, generator, evaluator, referee }: Crew, job: Job): Promise<Ending> {
  const spec = await planner.plan("plan", job.brief);
  const reviews: Review[] = [];
  for (let round = 1; await referee.anotherRound(`round-${round}`, reviews); round++) {
    const review = reviews.at(-1);
    // A round that only lacks evidence goes back to the evaluator, and pays for no build.
    const build =
      review && !review.needsRepair ? review.build : await generator.build(`round-${round}/build`, { spec, review });
    reviews.push(await evaluator.review(`round-${round}/qa`, { spec, build }));
  }
  return referee.conclude(reviews);
}
