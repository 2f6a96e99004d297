import { setTimeout as sleep } from "node:timers/promises";
import type { Clock } from "../domain/ports/clock.ts";

// Timers stand still while a laptop sleeps, so a long wait looks at the time again every so often.
const LONGEST_NAP_MS = 10_000;

export const systemClock: Clock = {
  now: () => Date.now(),
  async waitUntil(time, signal) {
    while (Date.now() < time && !signal.aborted) {
      await sleep(Math.min(time - Date.now(), LONGEST_NAP_MS), undefined, { signal }).catch(() => {});
    }
    signal.throwIfAborted();
  },
};
