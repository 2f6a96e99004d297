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
  /** The mode's own steps that are under way, oldest first. */
  open: string[];
  /** The mode's own step that each step is part of. */
  roots: Map<string, string>;
  countedMs: number;
  waitLeftMs: number;
}

export function noStepCosts(): StepCosts {
  return { byStep: new Map(), open: [], roots: new Map(), countedMs: 0, waitLeftMs: 0 };
}

export function addCost(first: StepCost, second: StepCost): StepCost {
  return {
    activeMs: first.activeMs + second.activeMs,
    waitedMs: first.waitedMs + second.waitedMs,
    usd: first.usd + second.usd,
    usage: addUsage(first.usage, second.usage),
  };
}

/** `activeMs` is the run's total up to this event. Steps that overlap share their time, so that all add up to it. */
export function applyToStepCosts(stepCosts: StepCosts, event: Event, activeMs: number, round: number): void {
  const { byStep, open, roots } = stepCosts;
  // Changed in place, since this runs for each of a night's tens of thousands of events.
  const costOf = (key: string): StepCost => {
    const cost = byStep.get(key) ?? { ...NO_COST, round };
    byStep.set(key, cost);
    return cost;
  };
  const elapsed = activeMs - stepCosts.countedMs;
  const waitedMs = Math.min(elapsed, stepCosts.waitLeftMs);
  const sharing = open.length > 0 ? open : [BETWEEN_STEPS];
  for (const [index, key] of sharing.entries()) {
    const share = (ms: number): number => Math.floor((ms + index) / sharing.length);
    const cost = costOf(key);
    cost.activeMs += share(elapsed);
    cost.waitedMs += share(waitedMs);
  }
  stepCosts.countedMs = activeMs;
  stepCosts.waitLeftMs -= waitedMs;

  switch (event.type) {
    case "spent": {
      const cost = costOf((event.step && roots.get(event.step)) ?? open[0] ?? BETWEEN_STEPS);
      cost.usd += event.usd;
      cost.usage = addUsage(cost.usage, event.usage);
      break;
    }
    case "waiting":
      stepCosts.waitLeftMs = Math.max(stepCosts.waitLeftMs, event.until - event.at);
      break;
    case "step-started": {
      // Version 0.1 recorded no root, and took one step at a time.
      const root = event.root ?? open[0] ?? event.key;
      roots.set(event.key, root);
      if (!open.includes(root)) open.push(root);
      break;
    }
    case "step-finished":
      stepCosts.open = open.filter((key) => key !== event.key);
      break;
    case "run-resumed":
      Object.assign(stepCosts, { open: [], waitLeftMs: 0 });
      break;
  }
}
