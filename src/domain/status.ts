import type { Outcome } from "./events.ts";
import { type History, roundsDone } from "./history.ts";
import { roundInWorkspace } from "./ledger.ts";
import { type Counts, type Standard, type Verdict, verdictOf } from "./verdict.ts";

/** The object that `--json` prints for a run. Its fields are public. */
export interface RunSummary {
  run: string;
  dir: string;
  outcome: Outcome | "running";
  reason: string;
  rounds: number;
  spendUsd: number;
  criteria: Counts;
}

export function standardOf({ settings }: History): Standard {
  return { thresholds: settings.thresholds };
}

export function verdictInWorkspace(history: History): Verdict {
  return verdictOf(history.ledger, roundInWorkspace(history.ledger), standardOf(history));
}

/** `alive` says whether a process holds the run's lock. A run that died without a word is paused. */
export function summaryOf(history: History, alive: boolean): RunSummary {
  const unfinished = alive
    ? ({ outcome: "running", reason: doingNow(history) } as const)
    : ({ outcome: "paused", reason: "Its process ended before the run did." } as const);
  const { outcome, reason } = history.ending ?? unfinished;
  return {
    run: history.start.id,
    dir: history.start.dir,
    outcome,
    reason,
    rounds: roundsDone(history),
    spendUsd: Number(history.spend.usd.toFixed(6)),
    criteria: verdictInWorkspace(history).counts,
  };
}

export function doingNow({ activity, waiting }: History): string {
  if (waiting && waiting.at >= (activity?.at ?? 0)) {
    return `waiting until ${new Date(waiting.until).toLocaleString()}: ${waiting.reason}`;
  }
  return activity ? `${activity.role ?? "harness"}: ${activity.text}` : "starting";
}
