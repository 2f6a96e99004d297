import type { Crew, Job } from "../domain/ports/crew.ts";
import { type Critique, winnerOf } from "../domain/qa/critique.ts";
import type { Ending } from "../domain/state/outcome.ts";

/** Design, critique, then refine or pivot. Scores drift, so the best is found by comparing pairs in both orders. */
export async function design({ designer, critic }: Crew, job: Job): Promise<Ending> {
  const critiques: Critique[] = [];
  for (let count = 1; count <= job.iterations; count++) {
    await designer.chooseDirection(`iteration-${count}/direction`, critiques);
    await designer.design(`iteration-${count}/build`);
    critiques.push(await critic.critique(`iteration-${count}/critique`));
  }

  let best: Critique | undefined;
  for (const challenger of critic.finalists(critiques)) {
    const compare = (first: Critique, second: Critique): Promise<number | null> =>
      critic.compare(`compare-${first.round}-${second.round}`, first, second);
    best = best
      ? winnerOf(best, challenger, [await compare(best, challenger), await compare(challenger, best)])
      : challenger;
  }
  return critic.crown(best);
}
