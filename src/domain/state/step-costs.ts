import { addUsage, NO_USAGE, type Usage } from "../settings/prices.ts";
import type { Event } from "./events.ts";

/** The time and money that a piece of work took. */
export interface StepCost {
  activeMs: number;
  /** The part of `activeMs` that was spent waiting for the model service. */
  waitedMs: number;
  usd: number;
  usage: Usage;
}

export const NO_COST: StepCost = { activeMs: 0, waitedMs: 0, usd: 0, usage: NO_USAGE };

/** The key for what a run does outside any step: starting, and delivering. */
export const BETWEEN_STEPS = "";

/** What each of a mode's own steps took, over all its attempts and with the steps inside it. */
export interface StepCosts {
  byStep: Map<string, StepCost & { round: number }>;
  current: string;
  countedMs: number;
  waitLeftMs: number;
}

export function noStepCosts(): StepCosts {
  return { byStep: new Map(), current: BETWEEN_STEPS, countedMs: 0, waitLeftMs: 0 };
}

export function addCost(first: StepCost, second: StepCost): StepCost {
  return {
    activeMs: first.activeMs + second.activeMs,
    waitedMs: first.waitedMs + second.waitedMs,
    usd: first.usd + second.usd,
    usage: addUsage(first.usage, second.usage),
  };
}

/** `activeMs` is the run's total up to this event, so the steps' times always add up to it. */
export function applyToStepCosts(stepCosts: StepCosts, event: Event, activeMs: number, round: number): void {
  const elapsed = activeMs - stepCosts.countedMs;
  const waitedMs = Math.min(elapsed, stepCosts.waitLeftMs);
  // Changed in place, since this runs for each of a night's tens of thousands of events.
  const cost = stepCosts.byStep.get(stepCosts.current) ?? { ...NO_COST, round };
  stepCosts.byStep.set(stepCosts.current, cost);
  cost.activeMs += elapsed;
  cost.waitedMs += waitedMs;
  if (event.type === "spent") {
    cost.usd += event.usd;
    cost.usage = addUsage(cost.usage, event.usage);
  }
  stepCosts.countedMs = activeMs;
  stepCosts.waitLeftMs -= waitedMs;

  if (event.type === "waiting") stepCosts.waitLeftMs = Math.max(0, event.until - event.at);
  else if (event.type === "step-started" && stepCosts.current === BETWEEN_STEPS) stepCosts.current = event.key;
  else if (event.type === "step-finished" && stepCosts.current === event.key) stepCosts.current = BETWEEN_STEPS;
  else if (event.type === "run-resumed") Object.assign(stepCosts, { current: BETWEEN_STEPS, waitLeftMs: 0 });
}
