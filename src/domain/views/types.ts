import type { Check, CheckResult } from "../checks/check.ts";
import type { Experiment } from "../checks/effects.ts";
import type { Step } from "../checks/steps.ts";
import type { Direction } from "../qa/critique.ts";
import type { Dispute, Finding, Ruling } from "../qa/finding.ts";
import type { Mark } from "../qa/mark.ts";
import type { DecidedSweepFinding } from "../qa/sweep-finding.ts";
import type { Counts, Standing } from "../qa/verdict.ts";
import type { Criterion, EditedSpec } from "../spec/spec.ts";
import type { Overview } from "./overview.ts";
import type { Phase } from "./phases.ts";
import type { Timeline } from "./timeline.ts";

// What the dashboard and the HTML report are given, as plain data. They draw it and decide nothing.

/** `proved` and `judged` are both passes. `regressed` is a failure of what passed when it was last decided. */
export type ShownStanding = Exclude<Standing, "passed"> | "proved" | "judged" | "regressed";

export interface CriterionRow {
  criterion: Criterion;
  /** One for each of the run's rounds; null where it was not due, or the round is not built yet. */
  cells: (ShownStanding | null)[];
  inWorkspace: ShownStanding;
  /** The experiments that its proof in the workspace survived. */
  survived: Experiment[];
}

export interface Score {
  name: string;
  score: number;
  reason: string;
  threshold?: number;
}

export interface Picture {
  file: string;
  caption: string;
}

export interface RoundView {
  number: number;
  stage?: string;
  isBuilt: boolean;
  isReviewed: boolean;
  startFailure?: string;
  counts?: Counts;
  /** The generator's account of its work, and the evaluator's. */
  handover?: string;
  review?: string;
  scores: Score[];
  pictures: Picture[];
  sweep: DecidedSweepFinding[];
  direction?: Direction;
  weightedScore?: number;
  measurements: string[];
}

export interface FindingView extends Finding {
  /** In the workspace. One that is `absent` was raised on a later round than the workspace holds. */
  state: "blocking" | "known" | "fixed" | "withdrawn" | "absent";
  fixedIn?: number;
}

export interface RunView {
  overview: Overview;
  name?: string;
  mode: string;
  model: string;
  budget: number;
  deadline?: number;
  /** When the run last recorded anything. */
  lastWorkAt: number;
  isWaiting: boolean;
  /** It tests someone's app, so it has no code or workspace of its own. */
  isTestOnly: boolean;
  /** Whether the run holds the app's code, so that a check can be replayed on it. */
  hasCode: boolean;
  hasNewWaivers: boolean;
  roundInWorkspace?: number;
  /** The number of the round that each step such as `sprint-2.round-1` is. */
  roundsOfSteps: Record<string, number>;
  cover?: Picture;
  rounds: RoundView[];
  features: { title: string; rows: CriterionRow[] }[];
  findings: FindingView[];
  disputes: (Dispute & { round: number; ruling?: Ruling })[];
  amendments: { subject: string; round?: number; reason?: string }[];
  assumptions: string[];
  comparisons: { first: number; second: number; winner: number; reason: string }[];
  notes: { id: string; at: number; text: string }[];
  marks: Mark[];
  timeline: Timeline;
  phases: Phase[];
}

/** A file of a run's record. Its size tells a reader when it has changed. */
export interface Listed {
  name: string;
  size: number;
}

export interface RunContents extends RunView {
  documents: Listed[];
  transcripts: Listed[];
  /** It has paused for the user to read the spec. */
  awaitsReview: boolean;
}

/** A check as it was written at the time, and how it fared. */
export interface Replay {
  id: string;
  check: Check;
  setup?: readonly Step[];
  result?: CheckResult;
}

/** A replay made for a person to step through. Each picture shows the page after the steps up to `step`. */
export interface Walkthrough {
  pictures: { step: number; url: string }[];
  problem?: CheckResult["problem"];
}

export interface Proof {
  /** Left out for the workspace. */
  round?: number;
  why: string;
  replays: Replay[];
  judgement?: { reason: string; picture: string };
  findings: string[];
}

export interface FindingEvidence {
  seen?: Replay;
  fixed?: Replay;
  revisits: { round: number; fixed: boolean; evidence: string }[];
}

export interface Entry {
  at: number;
  kind: "task" | "said" | "thought" | "call";
  /** For a call, what the tool answered. */
  text: string;
  tool?: string;
  input?: Record<string, string>;
  isError?: boolean;
  pictures?: string[];
}

/** A file's two versions, by the ids of their contents. One is left out where the file was added or deleted. */
export interface FileChange {
  path: string;
  before?: string;
  after?: string;
}

export type FileContents = { text: string } | { unshown: string };

/** What is loaded only when it is looked at, by kind and id. */
export interface Details {
  criterion: Proof[];
  finding: FindingEvidence;
  document: string;
  transcript: Entry[];
  /** What each round changed, in order. Its one id is `all`. */
  changes: { round: number; files: FileChange[] }[];
  file: FileContents;
  /** The spec under review, and a stamp of its file. Its one id is `spec`. */
  plan: { spec: EditedSpec; stamp: string };
}

/** What a report holds besides its details and pictures. */
export interface ReportContents {
  run: RunContents;
  writtenAt: number;
  /** What did not fit, a sentence each. */
  leftOut: string[];
}

/** A line in the list of runs. */
export type ListedRun = Pick<Overview, "summary" | "brief" | "startedAt" | "isDemo"> | { run: string; damage: string };
