import { addUsage, NO_USAGE, type Usage } from "../settings/prices.ts";
import type { Event } from "./events.ts";

/** The time and money that a piece of work took. */
export interface Effort {
  activeMs: number;
  /** The part of `activeMs` that was spent waiting for the model service. */
  waitedMs: number;
  usd: number;
  usage: Usage;
}

export const NO_EFFORT: Effort = { activeMs: 0, waitedMs: 0, usd: 0, usage: NO_USAGE };

/** The key for what a run does outside any step: starting, and delivering. */
export const BETWEEN_STEPS = "";

/** What each of a mode's own steps took, over all its attempts and with the steps inside it. */
export interface Efforts {
  byStep: Map<string, Effort & { round: number }>;
  current: string;
  countedMs: number;
  waitLeftMs: number;
}

export function noEfforts(): Efforts {
  return { byStep: new Map(), current: BETWEEN_STEPS, countedMs: 0, waitLeftMs: 0 };
}

export function addEffort(first: Effort, second: Effort): Effort {
  return {
    activeMs: first.activeMs + second.activeMs,
    waitedMs: first.waitedMs + second.waitedMs,
    usd: first.usd + second.usd,
    usage: addUsage(first.usage, second.usage),
  };
}

/** `activeMs` is the run's total up to this event, so the steps' times always add up to it. */
export function applyToEfforts(efforts: Efforts, event: Event, activeMs: number, round: number): void {
  const elapsed = activeMs - efforts.countedMs;
  const waitedMs = Math.min(elapsed, efforts.waitLeftMs);
  // Changed in place, since this runs for each of a night's tens of thousands of events.
  const effort = efforts.byStep.get(efforts.current) ?? { ...NO_EFFORT, round };
  efforts.byStep.set(efforts.current, effort);
  effort.activeMs += elapsed;
  effort.waitedMs += waitedMs;
  if (event.type === "spent") {
    effort.usd += event.usd;
    effort.usage = addUsage(effort.usage, event.usage);
  }
  efforts.countedMs = activeMs;
  efforts.waitLeftMs -= waitedMs;

  if (event.type === "waiting") efforts.waitLeftMs = Math.max(0, event.until - event.at);
  else if (event.type === "step-started" && efforts.current === BETWEEN_STEPS) efforts.current = event.key;
  else if (event.type === "step-finished" && efforts.current === event.key) efforts.current = BETWEEN_STEPS;
  else if (event.type === "run-resumed") Object.assign(efforts, { current: BETWEEN_STEPS, waitLeftMs: 0 });
}
