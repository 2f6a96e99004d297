import type { Critique, Direction } from "../qa/critique.ts";
import type { Revision } from "../qa/prompt-revision.ts";
import type { Build, Review } from "../qa/stopping.ts";
import type { Proposal, Talk } from "../spec/contract.ts";
import type { Spec } from "../spec/spec.ts";
import type { Stage } from "../spec/stage.ts";
import type { Ending } from "../state/outcome.ts";

/**
 * All that a mode can do. A call with a `key` is a durable step: it runs once, and on a resume it returns what it
 * returned then. A call that cannot go on for now throws `Paused`, which a mode lets through.
 */
export interface Crew {
  planner: Planner;
  generator: Generator;
  evaluator: Evaluator;
  referee: Referee;
  designer: Designer;
  critic: Critic;
  tuner: Tuner;
}

export interface Planner {
  plan(key: string, brief: string): Promise<Spec>;
  cutIntoSprints(key: string): Promise<Stage[]>;
  /** Changes the criteria where the user's new notes change the product. With no new notes it costs nothing. */
  applyNotes(key: string): Promise<Spec>;
}

export interface Generator {
  /** Builds what is due in the open round, or repairs what the last review found. */
  build(key: string): Promise<Build>;
  /** Before the first round of a new app: builds what its features share, and leaves a place for each. */
  layFoundation(key: string): Promise<void>;
  /** As `build`, with the work shared out among builders who work at once, and then merged. */
  buildInParallel(key: string): Promise<Build>;
  /** Says what it will build in a sprint and how success is verified. It cannot change a file meanwhile. Null if nothing is left to build. */
  propose(key: string, sprint: Stage, last?: Talk): Promise<Proposal | null>;
  /** Sets the project up and writes the list of features, which nobody can change afterwards. */
  initialize(key: string): Promise<Stage[]>;
  /** Works from the raw brief with the coding tools alone. Says whether it ended its turn with files written. */
  buildAlone(key: string, brief: string): Promise<{ worked: boolean }>;
}

export interface Evaluator {
  /** Takes criteria that the user wrote, one a line, and marks how each can be proved, before any testing. */
  adopt(key: string, criteria: string): Promise<Spec>;
  answer(key: string, sprint: Stage, proposal: Proposal): Promise<Talk>;
  /** Tests the open round: its own build, or else the app as it stands. */
  review(key: string): Promise<Review>;
}

/** `retest` is for a round that only lacks evidence: it goes back to the evaluator, and pays for no build. */
export type RoundDecision = "build" | "retest" | "stop";

/** The harness's own decisions. It uses no model. */
export interface Referee {
  /** Makes the outcome of the last talk the sprint's contract, and returns the sprint with its lines due. */
  settle(key: string, sprint: Stage, last?: Talk): Promise<Stage>;
  /** Opens the next round of a stage, unless the stage has passed or should stop. `reviews` are that stage's. */
  nextRound(key: string, reviews: readonly Review[], stage?: Stage): Promise<RoundDecision>;
  /** Leaves the best round in the workspace, and says how the run ended. `reviews` are the last stage's. */
  conclude(reviews: readonly Review[]): Promise<Ending>;
}

/** The generator in the design loop. */
export interface Designer {
  /** Opens the next iteration, and decides how it will answer the critiques so far. */
  chooseDirection(key: string, critiques: readonly Critique[]): Promise<Direction | null>;
  /** Makes the open iteration. After a pivot it starts from a clean page. */
  design(key: string): Promise<Build>;
}

/** The evaluator in the design loop. */
export interface Critic {
  critique(key: string): Promise<Critique>;
  /** The iterations that may be delivered. */
  finalists(critiques: readonly Critique[]): Critique[];
  /** Which of two it prefers, shown in this order, without their numbers or scores. Null if it will not say. */
  compare(key: string, first: Critique, second: Critique): Promise<number | null>;
  /** Leaves an iteration in the workspace, and says how the run ended. */
  crown(best: Critique | undefined): Promise<Ending>;
}

/** Works only in a calibration, whose run has the evaluator's prompts and transcripts in place of an app. */
export interface Tuner {
  /** Reads where the evaluator was wrong, and proposes a change to its prompts. Null if it has none. */
  propose(key: string, disagreements: string): Promise<Revision | null>;
}

export interface Job {
  brief: string;
  /** The most times that a contract goes back and forth. */
  talks: number;
  iterations: number;
}

export type Mode = (crew: Crew, job: Job) => Promise<Ending>;
