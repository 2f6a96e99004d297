import { type Mark, subjectOf } from "../qa/mark.ts";
import type { Settings } from "../settings/settings.ts";
import { applyToAcceptedRounds } from "./accepted-rounds.ts";
import { type Activities, applyToActivities, noActivities } from "./activity.ts";
import { applyToBuilders, type BuildersState, noBuilders } from "./builders.ts";
import type { Event, EventOf } from "./events.ts";
import { applyToLedger, emptyLedger, type Ledger, roundInWorkspace } from "./ledger.ts";
import { addSpend, type Spend } from "./spend.ts";
import { applyToStepCosts, noStepCosts, type StepCosts } from "./step-costs.ts";
import { applyToWorkspace, untouchedWorkspace, type WorkspaceState } from "./workspace.ts";

/** A run's journal, folded. Everything that shows or continues a run reads this. */
export interface History {
  start: EventOf<"run-started">;
  settings: Settings;
  /** Rounds that were over when the user last asked for more. */
  roundsForgiven: number;
  ledger: Ledger;
  spend: Spend;
  stepCosts: StepCosts;
  /** The result of each finished step. */
  steps: Map<string, unknown>;
  /** How often each step was begun. */
  attempts: Map<string, number>;
  /** The latest session of each named conversation. */
  sessions: Map<string, string>;
  /** When the run must have stopped. */
  deadline?: number;
  deadlineSetAt?: number;
  /** How long the latest finished QA took. */
  lastQaMs: number;
  qaBeganAtActiveMs: number;
  /** What the workspace held when the harness last looked. */
  lastSeen?: { checkpoint: string; wasLeft: boolean };
  /** Since the run was last started or resumed. */
  warnings: string[];
  workspace: WorkspaceState;
  builders: BuildersState;
  /** What the user has said since the brief, oldest first. */
  notes: EventOf<"noted">[];
  /** Where the user says that the evaluator was wrong, by subject. */
  marks: Map<string, Mark>;
  /** The latest handoff of each named conversation. */
  handoffs: Map<string, EventOf<"handoff-written">>;
  fallbacks: EventOf<"fell-back">[];
  refusedHosts: EventOf<"host-refused">[];
  activities: Activities;
  /** When the last of the waits so far ends. */
  waitsEndAt: number;
  ending?: EventOf<"run-ended">;
  /** The criteria that were waived when it ended. */
  waivedAtEnding: string[];
  /** What starts the delivered app, from its folder. */
  startCommand?: string;
  /** Where the change was delivered, in the user's repository. */
  branch?: string;
  branched?: EventOf<"branched">;
  /** Delivered files that the user took over in a pause. */
  usersFiles: Map<string, "changed" | "deleted">;
  /** Files of the user's that the latest delivery left out of date. */
  outdated: string[];
  /** Time spent running, without the gaps before each resume. */
  activeMs: number;
  /** When the run itself last recorded anything. Other commands write to the journal too. */
  lastWorkAt: number;
}

export function beginHistory(start: EventOf<"run-started">): History {
  return {
    start,
    settings: start.settings,
    roundsForgiven: 0,
    ledger: { ...emptyLedger(), tiesLooseEnds: start.tiesLooseEnds ?? false },
    spend: { usd: 0, estimated: false, rows: [] },
    stepCosts: noStepCosts(),
    steps: new Map(),
    attempts: new Map(),
    sessions: new Map(),
    lastSeen: start.repository && { checkpoint: start.repository.base, wasLeft: false },
    warnings: [],
    workspace: untouchedWorkspace(),
    builders: noBuilders(),
    notes: [],
    marks: new Map(),
    handoffs: new Map(),
    fallbacks: [],
    refusedHosts: [],
    usersFiles: new Map(),
    outdated: [],
    waivedAtEnding: [],
    activities: noActivities(),
    waitsEndAt: 0,
    lastQaMs: 0,
    qaBeganAtActiveMs: 0,
    activeMs: 0,
    lastWorkAt: start.at,
  };
}

export function applyEvent(history: History, event: Event): void {
  if (!["noted", "marked", "unmarked", "waived", "unwaived", "restored"].includes(event.type)) {
    if (event.type !== "run-resumed" && !history.ending) history.activeMs += Math.max(0, event.at - history.lastWorkAt);
    history.lastWorkAt = event.at;
  }
  applyToWorkspace(history.workspace, event, roundInWorkspace(history.ledger)?.number ?? 0);
  applyToLedger(history.ledger, event);
  applyToAcceptedRounds(history.ledger, event);
  applyToBuilders(history.builders, event, history.ledger);
  applyToActivities(history.activities, event);
  applyToStepCosts(history.stepCosts, event, history.activeMs, history.ledger.rounds.length);

  switch (event.type) {
    case "run-resumed":
      history.ending = undefined;
      history.warnings = [];
      if (history.lastSeen) history.lastSeen.wasLeft = false;
      break;
    case "settings-changed":
      // A rate limit is one model's.
      if (event.settings.model !== history.settings.model) {
        history.activities.waits.clear();
        history.waitsEndAt = 0;
      }
      history.settings = event.settings;
      break;
    case "rounds-granted":
      history.roundsForgiven = roundsDone(history);
      break;
    case "deadline-set":
      history.deadline = event.until;
      history.deadlineSetAt = event.at;
      break;
    case "built":
      history.qaBeganAtActiveMs = history.activeMs;
      history.lastSeen = { checkpoint: event.checkpoint, wasLeft: false };
      break;
    case "round-reviewed":
      history.lastQaMs = history.activeMs - history.qaBeganAtActiveMs;
      break;
    case "writing-stopped":
    case "edited-by-hand":
      if (event.checkpoint) history.lastSeen = { wasLeft: false, ...history.lastSeen, checkpoint: event.checkpoint };
      break;
    case "left":
      history.lastSeen = { checkpoint: event.checkpoint, wasLeft: true };
      break;
    case "warned":
      history.warnings.push(event.text);
      break;
    case "noted":
      history.notes.push(event);
      break;
    case "marked":
      history.marks.set(subjectOf(event.mark), event.mark);
      break;
    case "unmarked":
      history.marks.delete(event.subject);
      break;
    case "handoff-written":
      history.handoffs.set(event.conversation, event);
      break;
    case "fell-back":
      history.fallbacks.push(event);
      break;
    case "host-refused":
      history.refusedHosts.push(event);
      break;
    case "branched":
      history.branch = event.branch;
      history.branched = event;
      break;
    case "delivered-files-edited":
      for (const { path, isDeleted } of event.files) history.usersFiles.set(path, isDeleted ? "deleted" : "changed");
      break;
    case "left-outdated":
      history.outdated = event.files;
      break;
    case "delivered":
      history.startCommand = event.command;
      break;
    case "step-started":
      history.attempts.set(event.key, (history.attempts.get(event.key) ?? 0) + 1);
      break;
    case "run-ended":
      history.ending = event;
      history.waivedAtEnding = [...history.ledger.waivers.keys()];
      break;
    case "step-finished":
      history.steps.set(event.key, event.result);
      break;
    case "conversation-started":
      history.sessions.set(event.name, event.session);
      break;
    case "waiting":
      // A wait is no part of what QA takes. One that overlaps another, or goes on after a restart, counts once.
      history.qaBeganAtActiveMs += Math.max(0, event.until - Math.max(event.at, history.waitsEndAt));
      history.waitsEndAt = Math.max(history.waitsEndAt, event.until);
      break;
    case "spent":
      addSpend(history.spend, event, history.ledger.rounds.length);
      break;
  }
}

/** Whether the user has added or removed a waiver since the run ended or paused. */
export function hasNewWaivers({ ending, waivedAtEnding, ledger: { waivers } }: History): boolean {
  return Boolean(ending) && (waivers.size !== waivedAtEnding.length || waivedAtEnding.some((id) => !waivers.has(id)));
}

export function roundsDone({ ledger }: History): number {
  return ledger.rounds.filter((round) => round.reviewed).length;
}

/** The folder where the generator works: the run's own copy of a repository, or else the folder that it delivers. */
export function workspaceOf({ start }: History): string {
  return start.repository?.workspace ?? start.dir;
}
