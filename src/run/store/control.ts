import { setTimeout as sleep } from "node:timers/promises";
import { DesignScores } from "../../domain/qa/critique.ts";
import type { Mark } from "../../domain/qa/mark.ts";
import { criteriaOf } from "../../domain/spec/spec.ts";
import { evidenceOn, type Ledger } from "../../domain/state/ledger.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { isLocked } from "../../journal/lock.ts";
import { send } from "./inbox.ts";
import { type RunState, readRun } from "./state.ts";

const LONGEST_NOTE = 20_000;

function required(text: string, what: string): string {
  if (!text.trim()) throw new UsageError(`The ${what} is empty.`);
  if (text.length > LONGEST_NOTE) throw new UsageError(`The ${what} is over the limit of ${LONGEST_NOTE} characters.`);
  return text.trim();
}

function requireUnfinished({ summary }: RunState): void {
  if (summary.outcome !== "passed" && summary.outcome !== "built") return;
  throw new UsageError(`Run ${summary.run} is over: it ended ${summary.outcome}, and no role is left to tell.`);
}

export async function steer(runDir: string, note: string): Promise<RunState> {
  requireUnfinished(readRun(runDir));
  await send(runDir, { type: "note", text: required(note, "note") });
  return readRun(runDir);
}

export async function waive(runDir: string, id: string, reason: string): Promise<RunState> {
  const state = readRun(runDir);
  requireUnfinished(state);
  const { spec } = state.history.ledger;
  const ids = spec ? criteriaOf(spec).map((criterion) => criterion.id) : [];
  const criterion = ids.find((each) => each === id.toUpperCase());
  if (!criterion) throw new UsageError(`There is no criterion "${id}". This run has: ${ids.join(", ") || "none yet"}.`);
  await send(runDir, { type: "waive", criterion, reason: required(reason, "reason") });
  return readRun(runDir);
}

export async function unwaive(runDir: string, id: string): Promise<RunState> {
  const state = readRun(runDir);
  requireUnfinished(state);
  const waived = [...state.history.ledger.waivers.keys()];
  const criterion = waived.find((each) => each === id.toUpperCase());
  if (!criterion) throw new UsageError(`"${id}" is not waived. These are: ${waived.join(", ") || "none"}.`);
  await send(runDir, { type: "unwaive", criterion });
  return readRun(runDir);
}

/** Records that the evaluator was wrong. It changes no verdict, so it can be said of a finished run too. */
export async function mark(runDir: string, given: Mark): Promise<RunState> {
  requireSubject(readRun(runDir).history.ledger, given);
  await send(runDir, { type: "mark", mark: { ...given, reason: required(given.reason, "reason") } });
  return readRun(runDir);
}

export async function unmark(runDir: string, subject: string): Promise<RunState> {
  if (!readRun(runDir).history.marks.has(subject)) throw new UsageError("There is no such mark.");
  await send(runDir, { type: "unmark", subject });
  return readRun(runDir);
}

function requireSubject(ledger: Ledger, mark: Mark): void {
  const round = ledger.rounds[mark.round - 1];
  if (!round?.reviewed) throw new UsageError(`Round ${mark.round} has not been tested, so there is nothing to mark.`);
  if (mark.about === "verdict") {
    if (!ledger.spec || !criteriaOf(ledger.spec).some(({ id }) => id === mark.criterion))
      throw new UsageError(`There is no criterion "${mark.criterion}".`);
    return;
  }
  const scores = round.critique?.opinion ? DesignScores.shape : evidenceOn(ledger, round.checkpoint).scoring?.scores;
  if (!Object.hasOwn(scores ?? {}, mark.dimension))
    throw new UsageError(`Round ${mark.round} has no score for "${mark.dimension}".`);
}

/** Returns once the run has paused. One that is not running is left as it is. */
export async function stop(runDir: string): Promise<RunState> {
  if (isLocked(runDir)) await send(runDir, { type: "stop" });
  while (isLocked(runDir)) await sleep(50);
  return readRun(runDir);
}

export const isFinished = ({ summary }: RunState): boolean => !["running", "paused"].includes(summary.outcome);
