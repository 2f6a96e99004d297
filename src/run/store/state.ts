import type { History } from "../../domain/state/history.ts";
import { type RunSummary, summaryOf } from "../../domain/state/status.ts";
import { type Overview, overviewOf } from "../../domain/views/overview.ts";
import { isLocked } from "../../journal/lock.ts";
import { readJournal } from "../../journal/read.ts";

export interface RunState {
  runDir: string;
  history: History;
  summary: RunSummary;
  overview: Overview;
}

export function stateOf(runDir: string, history: History, summary = summaryOf(history, false)): RunState {
  return { runDir, history, summary, overview: overviewOf(history, summary) };
}

export function readRun(runDir: string): RunState {
  // The lock comes first: a run that ends in between is then seen to have ended, not to have died.
  const alive = isLocked(runDir);
  const { history } = readJournal(runDir);
  return stateOf(runDir, history, summaryOf(history, alive));
}
