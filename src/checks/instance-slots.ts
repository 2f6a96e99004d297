import pLimit, { type LimitFunction } from "p-limit";
import type { AppSource } from "../domain/ports/app.ts";

const slots = new WeakMap<AppSource, LimitFunction>();

/** Runs work that launches an instance once there is room for it. All replays on one source share its capacity. */
export function inSlotOf(source: AppSource, work: () => Promise<void>): Promise<void> {
  const limit = slots.get(source) ?? pLimit(Math.max(1, source.capacity));
  slots.set(source, limit);
  return limit(work);
}
