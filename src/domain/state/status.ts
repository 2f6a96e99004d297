import { type Counts, type Standard, type Verdict, verdictOf } from "../qa/verdict.ts";
import { builderOfStep } from "../spec/task.ts";
import { counted } from "../util/text.ts";
import { currentActivity } from "./activity.ts";
import type { EventOf } from "./events.ts";
import { type History, hasNewWaivers, roundsDone } from "./history.ts";
import { type Improvement, type Round, roundInWorkspace } from "./ledger.ts";
import type { Ending, Outcome } from "./outcome.ts";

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

/** What the finished app is held to. Someone else's app is held to its criteria alone. */
function finalStandard({ start, settings }: History): Standard {
  return { thresholds: start.target ? undefined : settings.thresholds };
}

/** A round's verdict on what was due by then. */
export function verdictOfRound(history: History, round: Round | undefined): Verdict {
  const { later, scored = true } = round?.stage ?? {};
  return verdictOf(history.ledger, round, { later, ...(scored && finalStandard(history)) });
}

/** The verdict that a run reports: every criterion, on the round that the workspace holds. */
export function verdictInWorkspace(history: History): Verdict {
  return verdictOf(history.ledger, roundInWorkspace(history.ledger), finalStandard(history));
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
    reason: outcome === "failed" && hasNewWaivers(history) ? reasonAfterWaivers(history) : reason,
    rounds: roundsDone(history),
    spendUsd: Number(history.spend.usd.toFixed(6)),
    criteria: verdictInWorkspace(history).counts,
  };
}

/** The recorded reason counts criteria as they stood before. */
function reasonAfterWaivers(history: History): string {
  const unmet = whatStandsInTheWay(history);
  const place = `With the waivers as they are now, in round ${roundInWorkspace(history.ledger)?.number ?? 0}`;
  return unmet ? `${place}, ${unmet}.` : `${place}, nothing is unmet. Resume the run to end it as passed.`;
}

/** Why the workspace does not pass. Empty if it does. */
export function whatStandsInTheWay(history: History): string {
  const hasNoStart = roundInWorkspace(history.ledger)?.startFailure;
  const unmet = hasNoStart ? "the app does not start" : whatIsUnmet(verdictInWorkspace(history));
  return [unmet, whatIsUntested(history)].filter(Boolean).join(", ");
}

export function isWaiting({ activities }: History): boolean {
  return currentActivity(activities)?.type === "waiting";
}

export function doingNow({ activities }: History): string {
  const activity = currentActivity(activities);
  return activity ? describeActivity(activity) : "starting";
}

export function describeActivity(event: EventOf<"activity" | "waiting">): string {
  const builder = builderOfStep(event.step);
  return event.type === "waiting"
    ? `waiting until ${new Date(event.until).toLocaleString()}: ${event.reason}`
    : `${builder ? `builder ${builder}` : (event.role ?? "harness")}: ${event.text}`;
}

export const AIMS_IN_WORDS: Record<Improvement["aim"], string> = {
  extension: "extension",
  "known-issues": "repair of known issues",
};

/** `whyNoMore` says what cut the run short, if anything did. */
export function passingEnd({ ledger }: History, whyNoMore?: string): Ending {
  const held = roundInWorkspace(ledger)?.number ?? 0;
  const later = ledger.improvements.findLast(({ round, isSetAside }) => isSetAside && round > held);
  const sentences = [
    `Round ${held} met every criterion and score.`,
    later && `The ${AIMS_IN_WORDS[later.aim]} from round ${later.round} on was set aside.`,
    whyNoMore,
  ];
  return { outcome: "passed", reason: sentences.filter(Boolean).join(" ") };
}

const UNTESTED_EDITS = "your edits by hand are kept, and have not been tested";

/** What the user has given the run that no round has taken in yet. */
export function whatIsUntested({ ledger, notes, start }: History): string | undefined {
  if (ledger.handEdits.length > 0) return UNTESTED_EDITS;
  return notes.length > ledger.notesApplied && !start.target ? "your last note has not been acted on" : undefined;
}

/** A pass speaks of the workspace, so it does not hold once that differs from what was tested. */
export function unlessEdited(ending: Ending, { ledger }: History): Ending {
  if (ending.outcome !== "passed" || ledger.handEdits.length === 0) return ending;
  return { outcome: "failed", reason: `${ending.reason} But ${UNTESTED_EDITS}.` };
}

export function whatIsUnmet(verdict: Verdict): string {
  const { criteria, counts, blockers, crashes, undecidedErrors, brokenTests, scores, shortfall } = verdict;
  const some = (count: number): string => counted(count, "criterion", "criteria");
  return [
    criteria.length === 0 && "there are no criteria",
    counts.failed > 0 && `${some(counts.failed)} failed`,
    counts.unverified > 0 && `${some(counts.unverified)} went unverified`,
    blockers.length > 0 && `${counted(blockers.length, "blocking finding")} stayed open`,
    brokenTests.length > 0 && "the repository's own tests broke",
    crashes.length > 0 && "the app crashed",
    undecidedErrors.length > 0 &&
      `nobody confirmed or dismissed ${counted(undecidedErrors.length, "error")} of the sweep`,
    shortfall > 0 && (scores ? "a score missed its threshold" : "no scores were given"),
  ]
    .filter(Boolean)
    .join(", ");
}
