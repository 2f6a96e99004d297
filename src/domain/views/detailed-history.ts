import type { Setups } from "../checks/check.ts";
import type { StoredCheck } from "../checks/proof.ts";
import { decisionOn, errorsOn } from "../qa/sweep-errors.ts";
import type { DecidedSweepFinding } from "../qa/sweep-finding.ts";
import type { Verdict } from "../qa/verdict.ts";
import type { Event, EventOf } from "../state/events.ts";
import { applyEvent, beginHistory, type History } from "../state/history.ts";
import { type Evidence, evidenceOn, type Round, roundInWorkspace } from "../state/ledger.ts";
import { verdictInWorkspace, verdictOfRound } from "../state/status.ts";
import { applyToTimeline, beginTimeline, type TimelineFold } from "./timeline.ts";

/** A verdict, with the checks and evidence that it rested on. */
export interface RoundSnapshot extends Pick<Evidence, "results" | "judgements" | "scoring"> {
  sweep: DecidedSweepFinding[];
  verdict: Verdict;
  checks: StoredCheck[];
  setups: Setups;
}

/**
 * A history, and how it came about. The ledger alone cannot tell what an earlier round showed at the time: a later
 * finding counts against it, and an amended check loses its results.
 */
export interface DetailedHistory {
  history: History;
  /** Each round as it stood when its review ended. */
  reviews: Map<number, RoundSnapshot>;
  timeline: TimelineFold;
  talks: EventOf<"talked">[];
  handoffs: EventOf<"handoff-written">[];
  comparisons: EventOf<"compared">[];
}

export function beginDetailedHistory(start: EventOf<"run-started">): DetailedHistory {
  const history = beginHistory(start);
  return { history, reviews: new Map(), timeline: beginTimeline(), talks: [], handoffs: [], comparisons: [] };
}

export function applyToDetailedHistory(detailed: DetailedHistory, event: Event): void {
  const { history } = detailed;
  applyEvent(history, event);
  applyToTimeline(detailed.timeline, event, history);
  if (event.type === "talked") detailed.talks.push(event);
  if (event.type === "handoff-written") detailed.handoffs.push(event);
  if (event.type === "compared") detailed.comparisons.push(event);
  if (event.type === "round-reviewed") {
    const round = history.ledger.rounds[event.round - 1];
    detailed.reviews.set(event.round, snapshot(history, round, verdictOfRound(history, round)));
  }
}

/** Every round that has been built, by number. One that is still being tested is shown as far as it has got. */
export function snapshotsOf({ history, reviews }: DetailedHistory): Map<number, RoundSnapshot> {
  return new Map(
    history.ledger.rounds
      .filter(({ number, checkpoint }) => checkpoint || reviews.has(number))
      .map((round) => [
        round.number,
        reviews.get(round.number) ?? snapshot(history, round, verdictOfRound(history, round)),
      ]),
  );
}

export function snapshotInWorkspace({ history }: DetailedHistory): RoundSnapshot {
  return snapshot(history, roundInWorkspace(history.ledger), verdictInWorkspace(history));
}

function snapshot({ ledger }: History, round: Round | undefined, verdict: Verdict): RoundSnapshot {
  const { results, judgements, scoring, sweep = [] } = evidenceOn(ledger, round?.checkpoint);
  return {
    verdict,
    checks: [...ledger.checks.values()],
    setups: { ...ledger.setups },
    results: new Map(results),
    judgements: new Map(judgements),
    scoring,
    sweep: sweep.map((found) => ({
      ...found,
      decision: verdict.undecidedErrors.includes(found)
        ? "Neither confirmed nor dismissed."
        : errorsOn(ledger, round?.checkpoint).includes(found)
          ? decisionOn(ledger, found, [...verdict.blockers, ...verdict.knownIssues])
          : undefined,
    })),
  };
}
