import type { CheckResult } from "../checks/check.ts";
import type { StoredCheck } from "../checks/proof.ts";
import type { Step } from "../checks/steps.ts";
import type { Critique, Direction } from "../qa/critique.ts";
import type { Finding } from "../qa/finding.ts";
import type { Baseline, TestRun } from "../qa/repository.ts";
import { errorKey, type SweepFinding, type SweepMemory } from "../qa/sweep-finding.ts";
import { type Criterion, criteriaOf, type Spec } from "../spec/spec.ts";
import type { Stage } from "../spec/stage.ts";
import type { Event, EventOf } from "./events.ts";

export interface Round {
  number: number;
  stage?: Stage;
  handover?: EventOf<"handed-over">;
  checkpoint?: string;
  startFailure?: string;
  reviewed: boolean;
  /** In a design run a round is an iteration, with a critique in place of a review. */
  direction?: Direction;
  critique?: Critique;
}

/** What was seen on one checkpoint. None of it says anything about another. */
export interface Evidence {
  results: Map<string, CheckResult>;
  judgements: Map<string, EventOf<"judged">>;
  /** Why the evaluator could not test a criterion. */
  declined: Map<string, string>;
  /** Checks that failed here once, and are being replayed again. */
  doubted: Set<string>;
  scoring?: EventOf<"scored">;
  sweep?: SweepFinding[];
  /** What the sweep did not use, as the app is read-only. */
  leftAlone?: string[] | undefined;
  tests?: TestRun;
}

/** Work on an app that has passed. `round` is its first. */
export interface Improvement extends Pick<EventOf<"improvement-started">, "aim" | "round"> {
  isSetAside: boolean;
}

/** All that a verdict rests on, folded from the journal. */
export interface Ledger {
  spec?: Spec;
  /** What earlier runs proved in the repository that this one changes. */
  inherited?: Spec;
  baseline?: Baseline;
  stages: Stage[];
  /** How many of the user's notes the spec has taken in. */
  notesApplied: number;
  /** Files that the user changed since the last build. */
  handEdits: string[];
  /** The first round that holds all of the user's edits. No earlier one may be chosen as the best. */
  firstRoundWithEdits: number;
  rounds: Round[];
  handovers: EventOf<"handed-over">[];
  /** The round that was put back in the workspace after the last build, if any. */
  restored?: number;
  /** It was put back only so that a paused run leaves its best work. The run goes on from its latest. */
  isRestoredForPause?: boolean;
  setups: Record<string, Step[]>;
  checks: Map<string, StoredCheck>;
  /** Counts withdrawn checks too, so that an id is never used twice. */
  checksEverSaved: number;
  findings: Map<string, Finding>;
  revisits: EventOf<"finding-revisited">[];
  amendments: EventOf<"check-saved" | "setup-saved">[];
  rulings: EventOf<"ruled">[];
  waivers: Map<string, string>;
  evidence: Map<string, Evidence>;
  tiesLooseEnds: boolean;
  /** The criteria were recorded as their owner wrote them, for the evaluator to mark. */
  awaitsMarks: boolean;
  /** By `errorKey`. */
  decidedErrors: Map<string, EventOf<"error-decided">>;
  /** What the latest sweep left for the next. */
  sweepMemory?: SweepMemory | undefined;
  checksRead: Set<string>;
  proofReviews: EventOf<"proof-reviewed">[];
  /** The round that the run falls back on. */
  accepted: number | undefined;
  improvements: Improvement[];
  /** The index of the improvement that is under way. */
  improving: number | undefined;
  /** By round, the ledger as it stood when that round, or a later one, was accepted or set aside. */
  saved: Map<number, SavedLedger>;
}

export type SavedLedger = Partial<Ledger> & Pick<Ledger, "findings" | "evidence" | "notesApplied">;

export function emptyLedger(): Ledger {
  return {
    stages: [],
    notesApplied: 0,
    handEdits: [],
    firstRoundWithEdits: 1,
    rounds: [],
    handovers: [],
    setups: {},
    checks: new Map(),
    checksEverSaved: 0,
    findings: new Map(),
    revisits: [],
    amendments: [],
    rulings: [],
    waivers: new Map(),
    evidence: new Map(),
    tiesLooseEnds: false,
    awaitsMarks: false,
    decidedErrors: new Map(),
    checksRead: new Set(),
    proofReviews: [],
    accepted: undefined,
    improvements: [],
    improving: undefined,
    saved: new Map(),
  };
}

export function evidenceOn(ledger: Ledger, checkpoint: string | undefined): Evidence {
  return (
    ledger.evidence.get(checkpoint ?? "") ?? {
      results: new Map(),
      judgements: new Map(),
      declined: new Map(),
      doubted: new Set(),
    }
  );
}

/** The finding and the check that an id of either kind stands for. */
export function lookUp(ledger: Ledger, id: string): { finding?: Finding; stored?: StoredCheck } {
  const finding = ledger.findings.get(id) ?? [...ledger.findings.values()].findLast(({ check }) => check === id);
  return { finding, stored: ledger.checks.get(finding?.check ?? id) };
}

/** A stage's criteria, less those that the user has dropped or waived since it was planned. */
export function stillDue({ spec, waivers }: Ledger, { due }: Stage): Criterion[] {
  return (spec ? criteriaOf(spec) : []).filter(({ id }) => due.includes(id) && !waivers.has(id));
}

/** The round whose build the workspace holds. */
export function roundInWorkspace(ledger: Ledger): Round | undefined {
  return ledger.restored ? ledger.rounds[ledger.restored - 1] : ledger.rounds.findLast((round) => round.checkpoint);
}

/** What the planner and the generator decided where the brief was silent. */
export function assumptionsOf({ spec, handovers }: Ledger): string[] {
  return [...new Set([...(spec?.assumptions ?? []), ...handovers.flatMap((each) => each.assumptions)])];
}

/** The rounds that count against the limit: the finished ones of the current sprint or feature, or else of the run. */
export function roundsInStage({ rounds }: Ledger): number {
  return rounds.filter(({ reviewed, stage }) => reviewed && stage?.key === rounds.at(-1)?.stage?.key).length;
}

export function applyToLedger(ledger: Ledger, event: Event): void {
  const updateRound = (number: number, change: Partial<Round>): void => {
    ledger.rounds[number - 1] = { number, reviewed: false, ...ledger.rounds[number - 1], ...change };
  };
  const evidence = (checkpoint: string): Evidence => {
    const found = evidenceOn(ledger, checkpoint);
    ledger.evidence.set(checkpoint, found);
    return found;
  };

  switch (event.type) {
    case "spec-written":
      ledger.spec = event.spec;
      ledger.notesApplied = event.notesApplied ?? ledger.notesApplied;
      dropOrphans(ledger, event.spec);
      break;
    case "inherited":
      ledger.inherited = event.spec;
      break;
    case "baseline-taken":
      ledger.baseline = event.baseline;
      break;
    case "tested":
      evidence(event.checkpoint).tests = event.run;
      break;
    case "stages-planned":
      ledger.stages = event.stages;
      break;
    case "direction-chosen":
      updateRound(event.round, { direction: event.direction });
      break;
    case "critiqued":
      updateRound(event.critique.round, { critique: event.critique });
      break;
    case "edited-by-hand":
      ledger.handEdits = [...new Set([...ledger.handEdits, ...event.files])];
      break;
    case "round-started":
      updateRound(event.round, { stage: event.stage });
      break;
    case "handed-over":
      ledger.handovers.push(event);
      if (event.round > 0) updateRound(event.round, { handover: withOtherHandovers(ledger, event) });
      break;
    case "built":
      updateRound(event.round, { checkpoint: event.checkpoint, startFailure: event.startFailure });
      ledger.restored = undefined;
      ledger.isRestoredForPause = false;
      evidence(event.checkpoint).declined.clear();
      if (ledger.handEdits.length > 0) ledger.firstRoundWithEdits = event.round;
      ledger.handEdits = [];
      break;
    case "start-failed":
      updateRound(event.round, { startFailure: event.log });
      break;
    case "round-reviewed":
      updateRound(event.round, { reviewed: true });
      break;
    case "restored":
      ledger.restored = event.round === ledger.rounds.length ? undefined : event.round;
      ledger.isRestoredForPause = event.untilResumed;
      ledger.handEdits = [];
      break;
    case "setup-saved":
      if (event.amendment) ledger.amendments.push(event);
      ledger.setups[event.name] = event.steps;
      for (const { id, check } of ledger.checks.values()) if (check.use === event.name) forgetResults(ledger, id);
      break;
    case "check-saved":
      if (ledger.checks.has(event.stored.id)) ledger.amendments.push(event);
      else ledger.checksEverSaved += 1;
      ledger.checks.set(event.stored.id, event.stored);
      ledger.checksRead.delete(event.stored.id);
      forgetResults(ledger, event.stored.id);
      break;
    case "check-replayed": {
      const { results, doubted } = evidence(event.checkpoint);
      const disagrees = doubted.delete(event.check) && event.result.status === "passed";
      results.set(event.check, disagrees ? { ...event.result, status: "flaky" } : event.result);
      break;
    }
    case "doubted":
      doubtFailures(evidence(event.checkpoint));
      break;
    case "finding-filed":
      ledger.findings.set(event.finding.id, event.finding);
      break;
    case "finding-revisited":
      ledger.revisits.push(event);
      break;
    case "ruled":
      applyRuling(ledger, event);
      break;
    case "judged":
      evidence(event.checkpoint).judgements.set(event.criterion, event);
      break;
    case "declined":
      evidence(event.checkpoint).declined.set(event.criterion, event.reason);
      break;
    case "scored":
      evidence(event.checkpoint).scoring = event;
      break;
    case "swept":
      evidence(event.checkpoint).sweep = event.findings;
      evidence(event.checkpoint).leftAlone = event.leftAlone;
      ledger.sweepMemory = event.memory;
      break;
    case "error-decided":
      ledger.decidedErrors.set(errorKey(event), event);
      break;
    case "marks-put-off":
      ledger.awaitsMarks = true;
      break;
    case "checks-read":
      for (const id of event.checks) ledger.checksRead.add(id);
      break;
    case "proof-reviewed":
      ledger.proofReviews.push(event);
      break;
    case "waived":
      ledger.waivers.set(event.criterion, event.reason);
      break;
    case "unwaived":
      ledger.waivers.delete(event.criterion);
      break;
  }
}

export const leftAloneIn = (ledger: Ledger): string[] =>
  evidenceOn(ledger, roundInWorkspace(ledger)?.checkpoint).leftAlone ?? [];

/** A round that was shared out has a handover from each task, and they count as one. */
function withOtherHandovers({ handovers }: Ledger, last: EventOf<"handed-over">): EventOf<"handed-over"> {
  const all = [
    ...new Map(handovers.filter(({ round }) => round === last.round).map((each) => [each.key, each])).values(),
  ];
  const disputes = all.flatMap((each) => each.disputes);
  const isRepeated = (about: string, index: number): boolean =>
    all.length > 1 && disputes.findLastIndex((each) => each.about === about) > index;
  return {
    ...last,
    summary: all.map(({ summary }) => summary).join("\n\n"),
    assumptions: all.flatMap(({ assumptions }) => assumptions),
    disputes: disputes.filter(({ about }, index) => !isRepeated(about, index)),
  };
}

function doubtFailures(evidence: Evidence): void {
  for (const [id, { status }] of evidence.results) {
    if (status !== "failed") continue;
    evidence.results.delete(id);
    evidence.doubted.add(id);
  }
  if (evidence.sweep?.some(({ kind }) => kind === "crash")) evidence.sweep = undefined;
  evidence.tests = undefined;
}

/** When the user drops a criterion, its checks and findings go with it. */
function dropOrphans({ checks, findings }: Ledger, spec: Spec): void {
  const ids = new Set(criteriaOf(spec).map(({ id }) => id));
  for (const { id, criterion } of checks.values()) if (criterion && !ids.has(criterion)) checks.delete(id);
  for (const finding of findings.values()) {
    if (finding.criterion && !ids.has(finding.criterion)) findings.set(finding.id, { ...finding, withdrawn: true });
  }
}

/** A result belongs to the steps that were replayed, so it goes when they change. */
function forgetResults(ledger: Ledger, check: string): void {
  for (const { results } of ledger.evidence.values()) results.delete(check);
}

function applyRuling(ledger: Ledger, event: EventOf<"ruled">): void {
  const { finding, stored } = lookUp(ledger, event.ruling.about);
  ledger.rulings.push(event);
  if (event.ruling.decision !== "withdrawn") return;
  if (stored) ledger.checks.delete(stored.id);
  for (const each of ledger.findings.values()) {
    if (each === finding || (stored && each.check === stored.id))
      ledger.findings.set(each.id, { ...each, withdrawn: true });
  }
}
