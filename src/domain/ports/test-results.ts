// What `qa`, `check` and `sweep` give. These are public, so they import nothing that needs Node's or Playwright's types.
import type { CheckResult } from "../checks/check.ts";
import type { Finding } from "../qa/finding.ts";
import type { SweepFinding } from "../qa/sweep-finding.ts";
import type { Standing } from "../qa/verdict.ts";

export interface QaDetails {
  /** One for each criterion, in the order given. */
  verdicts: { id: string; text: string; standing: Standing; why: string }[];
  /** The bugs that are open, whether or not they break a criterion. */
  findings: Finding[];
}

/** What the results of `check` and `sweep` share. */
export interface ProbeResult {
  outcome: "passed" | "failed";
  reason: string;
  /** What a result on this target cannot show. */
  note?: string;
}

export interface ReplayedCheck extends Pick<CheckResult, "status" | "problem"> {
  title: string;
  file: string;
}

/** What `whetstone check --json` prints. */
export interface CheckReport extends ProbeResult {
  checks: ReplayedCheck[];
}

export interface SweepResult {
  findings: SweepFinding[];
  pages: number;
  controls: number;
  /** What could not be judged, and why, a sentence each. */
  unverified: string[];
  /** What says that it changes something, and so was not used on a read-only app, a sentence each. */
  leftAlone: string[];
  /** False if time ran out, or a control that was seen was not tried. `unverified` then says which. */
  complete: boolean;
}

/** A sweep's result beside a baseline. `findings` holds only what is new. */
export interface ComparedSweep extends SweepResult {
  /** What was found, and is in the baseline. Present only where one was given. */
  known?: SweepFinding[];
  /** What is in the baseline, and was not found. */
  notSeen?: SweepFinding[];
}

/** What `whetstone sweep --json` prints. */
export interface SweepReport extends ProbeResult, ComparedSweep {}

export interface BaselineOptions {
  /** A file of known findings, which do not fail the sweep. */
  baseline?: string | undefined;
  /** Writes what is found to that file, and creates it if need be. */
  updateBaseline?: boolean | undefined;
}
