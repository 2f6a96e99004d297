import { mkdir } from "node:fs/promises";
import { endingOfDesign } from "../../domain/qa/critique.ts";
import { type History, workspaceOf } from "../../domain/state/history.ts";
import { roundInWorkspace } from "../../domain/state/ledger.ts";
import { verdictInWorkspace, whatIsUnmet } from "../../domain/state/status.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { systemClock } from "../../journal/clock.ts";
import { Journal } from "../../journal/journal.ts";
import { readJournal } from "../../journal/read.ts";
import { homesFolder } from "../../journal/run-folder.ts";
import { isDelivered } from "../../workspace/delivered-files.ts";
import { deliver } from "../deliver/deliver.ts";
import { requireDestination } from "../deliver/repository.ts";
import { openCheckpoints } from "../open-context.ts";
import { openMachine } from "../preflight/machine.ts";
import { type RunState, readRun } from "../store/state.ts";
import type { Invocation } from "../store/store.ts";
import { keepGitSettings } from "./git-settings.ts";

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
  let replaced: string;
  try {
    const { history } = journal;
    if (history.start.target) throw new UsageError("A qa run builds nothing, so it has no round to restore.");
    const { round, checkpoint } = choose(runDir, history, wanted);
    await requireDestination(invocation, history);
    const { git, sandbox, app } = await openMachine(invocation, history.settings, { browser: false, toolchain: false });
    journal.mask = app.mask;
    const workspace = workspaceOf(history);
    await keepGitSettings(git, runDir, history);
    await mkdir(workspace, { recursive: true });
    const checkpoints = await openCheckpoints(git, runDir, journal);
    replaced = await checkpoints.restore(checkpoint);
    journal.append({ type: "restored", round, replaced });
    await deliver(
      {
        journal,
        workspace,
        sandbox,
        checkpoints,
        runDir,
        homesDir: homesFolder(runDir),
        userGit: { program: git, env: invocation.env },
      },
      { isOver: true },
    );
    const edits = await checkpoints.changes(history.ledger.rounds[round - 1]?.checkpoint ?? checkpoint, checkpoint);
    const files = edits.filter((file) => file !== "README.md" && !isDelivered(workspace, file));
    if (files.length > 0) journal.append({ type: "edited-by-hand", files });
    restateOutcome(journal, round);
  } finally {
    journal.close();
  }
  return { ...readRun(runDir), replaced };
}

function choose(runDir: string, { ledger }: History, wanted: string): { round: number; checkpoint: string } {
  const built = ledger.rounds.filter(({ checkpoint }) => checkpoint);
  const named = built.find(({ number }) => String(number) === wanted.replace(/^round-/, ""));
  if (named?.checkpoint) return { round: named.number, checkpoint: named.checkpoint };

  let held = 0;
  for (const event of readJournal(runDir).events) {
    if (event.type === "restored" && wanted.length >= 7 && event.replaced.startsWith(wanted)) {
      return { round: held, checkpoint: event.replaced };
    }
    if (event.type === "built" || event.type === "restored") held = event.round;
  }
  throw new UsageError(
    `There is no round "${wanted}". This run has: ${built.map(({ number }) => number).join(", ") || "none yet"}.`,
  );
}

/** A finished run's outcome describes the round that the workspace holds. */
function restateOutcome(journal: Journal, round: number): void {
  const { ending, ledger, settings } = journal.history;
  if (ending?.outcome !== "passed" && ending?.outcome !== "failed") return;
  const { critique } = roundInWorkspace(ledger) ?? {};
  if (critique)
    journal.append({ type: "run-ended", ...endingOfDesign(critique, settings.thresholds.design, "was restored") });
  if (!ledger.spec) return;
  const verdict = verdictInWorkspace(journal.history);
  const unmet = roundInWorkspace(ledger)?.startFailure ? "the app does not start" : whatIsUnmet(verdict);
  journal.append(
    verdict.passed
      ? {
          type: "run-ended",
          outcome: "passed",
          reason: `Round ${round} was restored. It met every criterion and score.`,
        }
      : { type: "run-ended", outcome: "failed", reason: `Round ${round} was restored. In it, ${unmet}.` },
  );
}
