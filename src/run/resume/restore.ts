import { endingOfDesign } from "../../domain/qa/critique.ts";
import type { History } from "../../domain/state/history.ts";
import { roundInWorkspace } from "../../domain/state/ledger.ts";
import type { Ending } from "../../domain/state/outcome.ts";
import { unlessEdited, verdictInWorkspace, whatIsUntested, whatStandsInTheWay } from "../../domain/state/status.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { systemClock } from "../../journal/clock.ts";
import { Journal } from "../../journal/journal.ts";
import { noticeUntested, recordSetAside, whileWriting } from "../../workspace/user-changes.ts";
import { deliver } from "../deliver/deliver.ts";
import { requireDestination } from "../deliver/repository.ts";
import { reclaimWorkspace } from "../input/workspace-folder.ts";
import { openWorkspace } from "../open-context.ts";
import { openMachine } from "../preflight/machine.ts";
import type { FolderLock } from "../store/folder-lock.ts";
import { type RunState, readRun } from "../store/state.ts";
import type { Invocation } from "../store/store.ts";
import { keepGitSettings } from "./git-settings.ts";
import { catchUp, interruptionOf } from "./interruption.ts";
import { requireOwnFolder } from "./reused-folder.ts";

const SHORTEST_ID = 7;

/**
 * Puts a round in the workspace, and returns the id of what was there before. Given such an id in place of a round,
 * it puts that back.
 */
export async function restore(
  invocation: Invocation,
  runDir: string,
  wanted: string,
): Promise<RunState & { replaced: string }> {
  const journal = await Journal.open(runDir, systemClock);
  let unlock: FolderLock | undefined;
  let replaced: string;
  try {
    const { history } = journal;
    if (history.start.target) throw new UsageError("A qa run builds nothing, so it has no round to restore.");
    const { round, checkpoint, isExact } = choose(history, wanted);
    await requireDestination(invocation, history);
    unlock = reclaimWorkspace(history.start);
    const machine = await openMachine(invocation, history.settings, { browser: false, toolchain: false });
    journal.mask = machine.app.mask;
    await requireOwnFolder(invocation, machine.git, runDir, history);
    await keepGitSettings(machine.git, runDir, history);
    const shared = await openWorkspace(machine, runDir, journal);
    await catchUp(shared, interruptionOf(runDir, history));
    replaced = await whileWriting(shared, async () => {
      const replaced = await shared.checkpoints.restore(checkpoint, { isExact, onSetAside: recordSetAside(journal) });
      journal.append({ type: "restored", round, replaced });
      return replaced;
    });
    await noticeUntested(shared);
    restateOutcome(journal, round);
    const userGit = { program: machine.git, env: invocation.env };
    await deliver({ ...shared, runDir, userGit }, { isOver: true, asItIs: isExact });
  } finally {
    unlock?.();
    journal.close();
  }
  return { ...readRun(runDir), replaced };
}

function choose(
  { ledger, workspace }: History,
  wanted: string,
): { round: number; checkpoint: string; isExact: boolean } {
  const built = ledger.rounds.filter(({ checkpoint }) => checkpoint);
  const named = built.find(({ number }) => String(number) === wanted.replace(/^round-/, ""));
  if (named?.checkpoint) return { round: named.number, checkpoint: named.checkpoint, isExact: false };
  const setAside = [...workspace.setAside.values()].find(({ checkpoint }) => checkpoint.startsWith(wanted));
  if (setAside && wanted.length >= SHORTEST_ID) return { ...setAside, isExact: true };
  throw new UsageError(
    `There is no round "${wanted}". This run has: ${built.map(({ number }) => number).join(", ") || "none yet"}. \`whetstone status\` lists what was set aside.`,
  );
}

/** A finished run's outcome describes the round that the workspace holds. */
function restateOutcome(journal: Journal, round: number): void {
  const { history } = journal;
  if (history.ending?.outcome !== "passed" && history.ending?.outcome !== "failed") return;
  const ending = endingOfRound(history, round);
  if (ending) journal.append({ type: "run-ended", ...unlessEdited(ending, history) });
}

function endingOfRound(history: History, round: number): Ending | undefined {
  const { critique } = roundInWorkspace(history.ledger) ?? {};
  if (!history.ledger.spec)
    return critique && endingOfDesign(critique, history.settings.thresholds.design, "was restored");
  if (verdictInWorkspace(history).passed && !whatIsUntested(history))
    return { outcome: "passed", reason: `Round ${round} was restored. It met every criterion and score.` };
  return { outcome: "failed", reason: `Round ${round} was restored. In it, ${whatStandsInTheWay(history)}.` };
}
