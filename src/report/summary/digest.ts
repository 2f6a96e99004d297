import type { RunSummary } from "../../domain/state/status.ts";
import type { Overview } from "../../domain/views/overview.ts";
import type { Phase } from "../../domain/views/phases.ts";

/** One line of a CI system's list of tests. */
export interface Case {
  group: string;
  name: string;
  /** `open` is a question that was not settled, which is never a pass. `skipped` is one that need not be. */
  result: "passed" | "failed" | "open" | "skipped";
  /** The word that Whetstone has for it, such as "vacuous" or "waived". */
  label?: string;
  detail?: string;
  file?: string;
}

/** What a run, a replay or a sweep found, ready for any format. Every string may be someone else's words. */
export interface Digest {
  title: string;
  outcome: RunSummary["outcome"];
  reason: string;
  facts: string[];
  sections: Overview["sections"];
  cases: Case[];
  startedAt: number;
  activeMs: number;
  phases?: Phase[];
  /** JPEG files that show what went wrong. */
  pictures?: { caption: string; path: string }[];
}
