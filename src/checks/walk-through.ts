import { takeScreenshot } from "../browser/capture/screenshot.ts";
import type { Walkthrough } from "../domain/views/types.ts";
import { type Attempt, visiting } from "./attempt.ts";

/** Replays a check with a picture after each action. A run's own replays take two, as each costs time. */
export function walkThrough(attempt: Attempt): Promise<Walkthrough> {
  return visiting(attempt, async ({ session, run }) => {
    const pictures: Walkthrough["pictures"] = [];

    async function take(step: number): Promise<void> {
      const page = session.current;
      // A page that has crashed or hangs gives no picture, and the problem says why.
      const shot = await session
        .settle({ timersMs: 0, motion: true })
        .then(() => page && takeScreenshot(page, session.mask, { type: "jpeg", quality: 70, caret: "initial" }))
        .catch(() => undefined);
      if (shot) pictures.push({ step, url: `data:image/jpeg;base64,${shot.image.toString("base64")}` });
    }

    const problem = await run(attempt.check.steps, {
      async onGroup({ number, action }) {
        if (number > 1 || !action) return;
        // These come before a first page, which would otherwise be loaded without them.
        if (!["goto", "api", "storage", "intercept", "model", "user", "tab"].includes(action.do)) await session.page();
        await take(0);
      },
      onPassed: ({ number, steps }) => take(number + steps.length - 1),
    });
    if (problem) await take(problem.step);
    return { pictures, problem };
  });
}
