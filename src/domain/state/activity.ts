import type { Event, EventOf } from "./events.ts";

type Wait = EventOf<"waiting">;

/** Stands for the step of what the harness does itself, and of events that version 0.1 recorded with none. */
const NO_STEP = "";

/** What each step that is under way is doing. Several conversations may work or wait at once. */
export interface Activities {
  /** The latest word of each step, oldest first. */
  latest: Map<string, EventOf<"activity" | "waiting">>;
  /** The latest wait of each step. It outlasts a resume, so that a rate limit is sat out. */
  waits: Map<string, Wait>;
  /** Shown when no step has anything to say. */
  last?: EventOf<"activity">;
}

export const noActivities = (): Activities => ({ latest: new Map(), waits: new Map() });

export function applyToActivities(activities: Activities, event: Event): void {
  const { latest, waits } = activities;
  if (event.type === "activity" || event.type === "waiting") {
    const step = event.step ?? NO_STEP;
    latest.delete(NO_STEP);
    latest.delete(step);
    latest.set(step, event);
    if (event.type === "waiting") waits.set(step, event);
    else activities.last = event;
  } else if (event.type === "step-finished") {
    latest.delete(NO_STEP);
    latest.delete(event.key);
    waits.delete(event.key);
  } else if (event.type === "run-resumed") {
    latest.clear();
  }
}

/** The wait that a step must sit out before its next request, which may be over. */
export function waitOf({ waits }: Activities, step: string): Wait | undefined {
  return waits.get(step) ?? waits.get(NO_STEP);
}

/** The latest work that is under way. A run counts as waiting only when every step waits, and until the first goes on. */
export function currentActivity({ latest, last }: Activities): EventOf<"activity" | "waiting"> | undefined {
  const all = [...latest.values()];
  const waits = all.filter((each) => each.type === "waiting").sort((first, second) => first.until - second.until);
  return all.findLast(({ type }) => type === "activity") ?? waits[0] ?? last;
}
