import type { Crew } from "../domain/ports/crew.ts";
import type { Review } from "../domain/qa/stopping.ts";
import type { Stage } from "../domain/spec/stage.ts";

/** Build, test and repair, until the referee says stop. With no stage, the whole spec is due at once. */
export async function rounds({ planner, generator, evaluator, referee }: Crew, stage?: Stage): Promise<Review[]> {
  const reviews: Review[] = [];
  for (;;) {
    const round = `${stage ? `${stage.key}/` : ""}round-${reviews.length + 1}`;
    const move = await referee.nextRound(round, reviews, stage);
    if (move === "stop") return reviews;
    if (move === "build") await generator.build(`${round}/build`);
    await planner.applyNotes(`${round}/notes`);
    reviews.push(await evaluator.review(`${round}/qa`));
  }
}
