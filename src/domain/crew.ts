import type { Outcome } from "./events.ts";
import type { Build, Review } from "./rounds.ts";
import type { Spec } from "./spec.ts";

/**
 * All that a mode can do. A call with a `key` is a durable step: it runs once, and on a resume it returns what it
 * returned then. A call that cannot go on for now throws `Paused`, which a mode lets through.
 */
export interface Crew {
  planner: Planner;
  generator: Generator;
  evaluator: Evaluator;
  referee: Referee;
}

export interface Planner {
  plan(key: string, brief: string): Promise<Spec>;
}

export interface Generator {
  /** Builds the spec, or repairs what `review` found, in one conversation that lasts the run. */
  build(key: string, task: { spec: Spec; review?: Review }): Promise<Build>;
  /** Works from the raw brief with the coding tools alone. Says whether it left any files. */
  buildAlone(key: string, brief: string): Promise<{ worked: boolean }>;
}

export interface Evaluator {
  review(key: string, task: { spec: Spec; build: Build }): Promise<Review>;
}

/** The harness's own decisions. It uses no model. */
export interface Referee {
  /** Opens the next round, unless the last one passed or the run should stop. */
  anotherRound(key: string, reviews: readonly Review[]): Promise<boolean>;
  /** Leaves the best round in the workspace, ready to start, and says how the run ended. */
  conclude(reviews: readonly Review[]): Promise<Ending>;
}

export interface Job {
  brief: string;
}

export interface Ending {
  outcome: Outcome;
  reason: string;
}

export type Mode = (crew: Crew, job: Job) => Promise<Ending>;
