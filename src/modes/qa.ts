import type { Crew, Job } from "../domain/ports/crew.ts";
import type { Review } from "../domain/qa/stopping.ts";
import type { Ending } from "../domain/state/outcome.ts";

/** The evaluator alone, on an app that someone else built. A further round only tests what is still unverified. */
export async function qa({ evaluator, referee }: Crew, job: Job): Promise<Ending> {
  await evaluator.adopt("criteria", job.brief);
  const reviews: Review[] = [];
  for (let round = 1; (await referee.nextRound(`round-${round}`, reviews)) !== "stop"; round++) {
    reviews.push(await evaluator.review(`round-${round}/qa`));
  }
  return referee.conclude(reviews);
}
