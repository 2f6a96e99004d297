import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { whyNoStart } from "../app/clean-copies.ts";
import { Postgres } from "../app/database/postgres.ts";
import { checkFiles } from "../checks/files.ts";
import type { Job } from "../domain/ports/crew.ts";
import type { CustomMode } from "../domain/ports/custom-mode.ts";
import { MOST_TALKS } from "../domain/spec/contract.ts";
import type { History } from "../domain/state/history.ts";
import { DEADLINE_PASSED } from "../domain/state/limits.ts";
import type { Ending } from "../domain/state/outcome.ts";
import { unlessEdited } from "../domain/state/status.ts";
import { messageOf, NoStart, Paused, UsageError } from "../domain/util/errors.ts";
import { openGateway } from "../gateway/gateway.ts";
import type { Upstream } from "../gateway/upstream.ts";
import { homesFolder, scratchFolder } from "../journal/run-folder.ts";
import { modeNamed } from "../modes/registry.ts";
import { buildersFolder } from "../roles/builders/copy.ts";
import type { BuildContext } from "../roles/context.ts";
import { crewOf } from "../roles/crew.ts";
import { AS_GIVEN } from "../roles/evaluator/evaluator.ts";
import { endIfSettled, endOnAccepted } from "../roles/improvements.ts";
import { remove } from "../workspace/files.ts";
import { hideGitCredentials } from "../workspace/git-settings.ts";
import { noticeUntested } from "../workspace/user-changes.ts";
import { runCustomMode } from "./custom-mode.ts";
import { deliver } from "./deliver/deliver.ts";
import { masked, scrubTranscripts } from "./deliver/scrub.ts";
import { namedChecks } from "./deliver/wanted-tests.ts";
import { type ContextParts, openContext } from "./open-context.ts";
import { noticeDeliveredEdits } from "./resume/delivered-edits.ts";
import { catchUp, type Interruption } from "./resume/interruption.ts";
import { keepAwake, watchRun } from "./watchdog.ts";

export interface Execution extends Omit<ContextParts, "gateway" | "postgres" | "signal"> {
  upstream: Upstream;
  signal?: AbortSignal;
  interruption?: Interruption;
  customMode?: CustomMode;
}

/**
 * Runs the mode from the top until it ends or must pause, and records which. Finished steps are not done again.
 * A mistake in the user's own input pauses the run too, and is then thrown if nothing was spent.
 */
export async function execute(execution: Execution): Promise<Ending> {
  const { runDir, journal, upstream, clock, machine, invocation, customMode } = execution;
  const postgres = new Postgres(machine.sandbox, scratchFolder(runDir), invocation.env.PATH);
  const halt = new AbortController();
  const signal = AbortSignal.any([halt.signal, ...(execution.signal ? [execution.signal] : [])]);
  const gateway = await openGateway({
    upstream: masked(upstream, journal.mask),
    settings: journal.history.settings,
    now: clock.now,
    unspent: () => journal.history.settings.budget - journal.history.spend.usd,
    record: (event) => journal.append(event),
    onFault: (error) => halt.abort(error),
  });
  const stopWatching = watchRun(runDir, journal, clock, (reason) => halt.abort(reason));
  const letSleep = keepAwake(invocation.env);

  let ending: Ending;
  let context: BuildContext | undefined;
  let cause: unknown;
  const spentBefore = journal.history.spend.usd;
  try {
    for (const text of machine.app.warnings) journal.append({ type: "warned", text });
    await remove(scratchFolder(runDir));
    const opened = await openContext({ ...execution, gateway, postgres, signal });
    await reconcile(opened, execution);
    context = opened;
    // From here on a delivery is sure to follow, and to put them back.
    if (execution.interruption && !journal.history.start.target) await hideGitCredentials(context.workspace.dir);
    signal.throwIfAborted();
    ending = await (customMode
      ? runCustomMode(customMode, crewOf(context), jobOf(journal.history), { journal, signal })
      : runBuiltInMode(context, signal));
    await handBack(context, execution, true);
    if (ending.outcome === "passed" && !journal.history.start.target) await noticeUntested(context.workspace);
    ending = unlessEdited(ending, journal.history);
  } catch (error) {
    // Once a stop is under way, whatever it breaks is not the cause.
    cause = signal.aborted ? signal.reason : error;
    ending = { outcome: "paused", reason: await reasonFor(cause, runDir, context && customMode) };
    if (context)
      await handBack(
        context,
        execution,
        Boolean(journal.history.ledger.rounds.at(-1)?.reviewed) && cause instanceof Paused && !signal.aborted,
      ).catch(() => {});
  }
  stopWatching();
  letSleep();
  await Promise.all([
    gateway.close(),
    postgres.stop(),
    scrubTranscripts(homesFolder(runDir), journal.mask).catch(() => {}),
  ]);
  await remove(scratchFolder(runDir)).catch(() => {});
  // Such a run cannot be resumed, and any work that was never merged is in its checkpoints.
  if (context && (ending.outcome === "passed" || ending.outcome === "built"))
    await remove(buildersFolder(context.workspace.liveDir)).catch(() => {});
  try {
    journal.append({ type: "run-ended", ...ending });
  } catch (error) {
    // With no last line the run reads as paused, and a resume will end it.
    return { outcome: "paused", reason: await reasonFor(error, runDir) };
  }
  if (cause instanceof UsageError && journal.history.spend.usd === spentBefore) throw cause;
  return { ...ending, reason: journal.mask.text(ending.reason) };
}

/** Work on an app that has passed is not worth a pause: nobody may be awake, and the app would be left half changed. */
async function runBuiltInMode(context: BuildContext, signal: AbortSignal): Promise<Ending> {
  const { history } = context;
  // Its last round was set aside unfinished, and the mode would take it up again.
  const settled = !history.ledger.rounds.at(-1)?.reviewed && endIfSettled(context);
  if (settled) return settled;
  try {
    return await modeNamed(history.settings.mode).run(crewOf(context), jobOf(history));
  } catch (error) {
    const cause: unknown = signal.aborted ? signal.reason : error;
    const cannotGoOn = cause instanceof Paused && (!signal.aborted || cause.message === DEADLINE_PASSED);
    const ending = cannotGoOn && (await endOnAccepted(context, cause.message));
    if (!ending) throw error;
    return ending;
  }
}

function jobOf({ start, settings: { parts, rounds } }: History): Job {
  // A design run's limit on rounds is its number of iterations. With no critique there is nothing to iterate on.
  return {
    brief: start.brief,
    talks: parts.contracts && parts.evaluator ? MOST_TALKS : 0,
    iterations: parts.evaluator ? rounds : 1,
  };
}

async function reconcile(context: BuildContext, { interruption }: Execution): Promise<void> {
  const { start, settings } = context.history;
  if (start.target) {
    // The tuner only reads its folder, which holds no app.
    const failure = modeNamed(settings.mode).needs.browser && (await whyNoStart(context.testBed.copies, AS_GIVEN));
    if (failure) throw new NoStart(failure);
  } else if (interruption) {
    await noticeDeliveredEdits(context.workspace, interruption.crashedAt);
    await catchUp(context.workspace, interruption);
  }
}

/** Someone else's app is never written to, so its checks are left beside the journal. */
async function handBack(
  context: BuildContext,
  { runDir, machine, invocation }: Execution,
  isOver: boolean,
): Promise<void> {
  const { start, ledger, workspace } = context.history;
  if (!start.target) {
    if (workspace.isBeingWritten === false) await noticeDeliveredEdits(context.workspace, undefined);
    return deliver(
      {
        ...context.workspace,
        runDir,
        userGit: { program: machine.git, env: invocation.env },
      },
      { isOver },
    );
  }
  for (const [name, text] of checkFiles(namedChecks(ledger), ledger.setups))
    context.exchange.publish(`checks/${name}`, text.trimEnd());
}

async function reasonFor(error: unknown, runDir: string, customMode?: CustomMode): Promise<string> {
  if (error instanceof Paused || error instanceof UsageError) return error.message;
  if (error instanceof Error && error.name === "AbortError") return "It was stopped.";
  if (/ENOSPC|No space left/.test(messageOf(error))) return "The disk is full. Make room, then resume.";
  const log = join(runDir, "faults.log");
  await appendFile(log, `${new Date().toISOString()} ${error instanceof Error ? error.stack : error}\n`).catch(
    () => {},
  );
  const suspect = customMode ? `The mode "${customMode.name}", or the harness under it,` : "The harness";
  return `${suspect} failed: ${messageOf(error)} (details in ${log})`;
}
