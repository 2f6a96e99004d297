import type { BrowserSession } from "../../browser/session.ts";
import type { Expectation } from "../../domain/checks/steps.ts";
import type { Observation } from "./observation.ts";
import { elementOf } from "./readings.ts";

/** Layout leaves fractions of a pixel over an edge. */
const ROUNDING = 0.02;

/** How much of the target shows with no scrolling, within every box and frame that clips it. */
export async function inViewport(
  session: BrowserSession,
  step: Extract<Expectation, { expect: "in-viewport" }>,
): Promise<Observation> {
  const shown = await (await elementOf(session, step, true)).evaluate((node) => {
    if (window.__whetstone?.look().isSeen(node) === false) return 0;
    return new Promise<number>((done) => {
      new IntersectionObserver(([entry], observer) => {
        observer.disconnect();
        done(entry?.intersectionRatio ?? 0);
      }).observe(node);
    });
  });
  const { share = 1, target } = step;
  const percent = (part: number): string => `${Math.round(part * 100)}%`;
  return {
    holds: shown > 0 && shown >= share - ROUNDING,
    wanted: `${share === 1 ? "all" : percent(share)} of ${target} in the viewport`,
    seen: `${percent(shown)} of it there`,
  };
}
