import { addSpend, type Spend } from "./cost.ts";
import type { Event, EventOf } from "./events.ts";
import { applyToLedger, emptyLedger, type Ledger } from "./ledger.ts";

/** A run's journal, folded. Everything that shows or continues a run reads this. */
export interface History {
  start: EventOf<"run-started">;
  budget: number;
  roundLimit: number;
  /** Rounds that were over when the user last asked for more. */
  roundsForgiven: number;
  ledger: Ledger;
  spend: Spend;
  /** The result of each finished step. */
  steps: Map<string, unknown>;
  /** The latest session of each named conversation. */
  sessions: Map<string, string>;
  activity?: EventOf<"activity">;
  waiting?: EventOf<"waiting">;
  ending?: EventOf<"run-ended">;
  /** Time spent running, without the gaps before each resume. */
  activeMs: number;
  lastEventAt: number;
}

export function beginHistory(start: EventOf<"run-started">): History {
  return {
    start,
    budget: start.settings.budget,
    roundLimit: start.settings.rounds,
    roundsForgiven: 0,
    ledger: emptyLedger(),
    spend: { usd: 0, estimated: false, rows: [] },
    steps: new Map(),
    sessions: new Map(),
    activeMs: 0,
    lastEventAt: start.at,
  };
}

export function applyEvent(history: History, event: Event): void {
  if (event.type !== "run-resumed" && !history.ending) history.activeMs += Math.max(0, event.at - history.lastEventAt);
  history.lastEventAt = event.at;
  applyToLedger(history.ledger, event);

  switch (event.type) {
    case "run-resumed":
      history.ending = undefined;
      break;
    case "limits-changed":
      history.budget = event.budget ?? history.budget;
      history.roundLimit = event.rounds ?? history.roundLimit;
      if (event.rounds) history.roundsForgiven = roundsDone(history);
      break;
    case "run-ended":
      history.ending = event;
      break;
    case "step-finished":
      history.steps.set(event.key, event.result);
      break;
    case "conversation-started":
      history.sessions.set(event.name, event.session);
      break;
    case "activity":
      history.activity = event;
      break;
    case "waiting":
      history.waiting = event;
      break;
    case "spent":
      addSpend(history.spend, event, history.ledger.rounds.length);
      break;
  }
}

export function roundsDone({ ledger }: History): number {
  return ledger.rounds.filter((round) => round.reviewed).length;
}
