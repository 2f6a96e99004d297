import type { Results } from "./results.ts";
import type { Tuning } from "./tuning.ts";

/** The object that `calibrate --json` prints. */
export interface Calibration extends Results {
  outcome: "measured" | "paused";
  /** Why it paused. */
  reason?: string;
  dataset: string;
  notes: string[];
  model: string;
  dir: string;
  report: string;
  /** All that was spent in this folder, tuning included. */
  spendUsd: number;
  tuning?: Tuning;
}
