import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { whyNoStart } from "../app/clean-copies.ts";
import { Postgres } from "../app/database/postgres.ts";
import { checkFiles } from "../checks/files.ts";
import type { Ending, Job } from "../domain/ports/crew.ts";
import type { OwnMode } from "../domain/ports/custom-mode.ts";
import { MOST_TALKS } from "../domain/spec/contract.ts";
import type { History } from "../domain/state/history.ts";
import { messageOf, NoStart, Paused, UsageError } from "../domain/util/errors.ts";
import { openGateway } from "../gateway/gateway.ts";
import type { Upstream } from "../gateway/upstream.ts";
import { homesFolder, scratchFolder } from "../journal/run-folder.ts";
import { modeNamed } from "../modes/registry.ts";
import type { Workshop } from "../roles/context.ts";
import { crewOf } from "../roles/crew.ts";
import { AS_GIVEN } from "../roles/evaluator/evaluator.ts";
import { remove } from "../workspace/files.ts";
import { runOwnMode } from "./custom-mode.ts";
import { deliver, namedChecks } from "./deliver/deliver.ts";
import { masked, scrubTranscripts } from "./deliver/scrub.ts";
import { openWorkshop, type Parts } from "./open-context.ts";
import { clearHalfWritten } from "./resume/half-written.ts";
import { type Interruption, noticeHandEdits } from "./resume/hand-edits.ts";
import { keepAwake, watchRun } from "./watchdog.ts";

export interface Driving extends Omit<Parts, "gateway" | "postgres" | "signal"> {
  upstream: Upstream;
  signal?: AbortSignal;
  interruption?: Interruption;
  ownMode?: OwnMode;
}

/**
 * Runs the mode from the top until it ends or must pause, and records which. Finished steps are not done again.
 * A mistake in the user's own input pauses the run too, and is then thrown if nothing was spent.
 */
export async function drive(driving: Driving): Promise<Ending> {
  const { runDir, journal, upstream, clock, machine, invocation, ownMode } = driving;
  const postgres = new Postgres(machine.sandbox, scratchFolder(runDir), invocation.env.PATH);
  const halt = new AbortController();
  const signal = AbortSignal.any([halt.signal, ...(driving.signal ? [driving.signal] : [])]);
  const gateway = await openGateway({
    upstream: masked(upstream, journal.mask),
    settings: journal.history.settings,
    now: clock.now,
    record: (event) => journal.append(event),
    onFault: (error) => halt.abort(error),
  });
  const stopWatching = watchRun(runDir, journal, clock, (reason) => halt.abort(reason));
  const letSleep = keepAwake(invocation.env);

  let ending: Ending;
  let shop: Workshop | undefined;
  let cause: unknown;
  const spentBefore = journal.history.spend.usd;
  try {
    await remove(scratchFolder(runDir));
    const opened = await openWorkshop({ ...driving, gateway, postgres, signal });
    await takeStock(opened, driving.interruption);
    shop = opened;
    signal.throwIfAborted();
    const [crew, job] = [crewOf(shop), jobOf(journal.history)];
    ending = await (ownMode
      ? runOwnMode(ownMode, crew, job, shop)
      : modeNamed(journal.history.settings.mode).run(crew, job));
    await handBack(shop, driving, true);
  } catch (error) {
    // Once a stop is under way, whatever it breaks is not the cause.
    cause = signal.aborted ? signal.reason : error;
    ending = { outcome: "paused", reason: await reasonFor(cause, runDir, shop && ownMode) };
    if (shop)
      await handBack(
        shop,
        driving,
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
  try {
    journal.append({ type: "run-ended", ...ending });
  } catch (error) {
    // With no last line the run reads as paused, and a resume will end it.
    return { outcome: "paused", reason: await reasonFor(error, runDir) };
  }
  if (cause instanceof UsageError && journal.history.spend.usd === spentBefore) throw cause;
  return { ...ending, reason: journal.mask.text(ending.reason) };
}

function jobOf({ start, settings: { parts, rounds } }: History): Job {
  // A design run's limit on rounds is its number of iterations. With no critique there is nothing to iterate on.
  return {
    brief: start.brief,
    talks: parts.contracts && parts.evaluator ? MOST_TALKS : 0,
    iterations: parts.evaluator ? rounds : 1,
  };
}

async function takeStock(shop: Workshop, interruption: Interruption | undefined): Promise<void> {
  if (shop.journal.history.start.target) {
    const failure = await whyNoStart(shop.copies, AS_GIVEN);
    if (failure) throw new NoStart(failure);
  } else if (interruption) {
    await clearHalfWritten(shop);
    await noticeHandEdits(shop, interruption);
  }
}

/** Someone else's app is never written to, so its checks are left beside the journal. */
async function handBack(shop: Workshop, { runDir, machine, invocation }: Driving, isOver: boolean): Promise<void> {
  const { start, ledger } = shop.journal.history;
  if (!start.target)
    return deliver({ ...shop, runDir, userGit: { program: machine.git, env: invocation.env } }, { isOver });
  for (const [name, text] of checkFiles(namedChecks(ledger), ledger.setups))
    shop.publish(`checks/${name}`, text.trimEnd());
}

async function reasonFor(error: unknown, runDir: string, ownMode?: OwnMode): Promise<string> {
  if (error instanceof Paused || error instanceof UsageError) return error.message;
  if (error instanceof Error && error.name === "AbortError") return "It was stopped.";
  if (/ENOSPC|No space left/.test(messageOf(error))) return "The disk is full. Make room, then resume.";
  const log = join(runDir, "faults.log");
  await appendFile(log, `${new Date().toISOString()} ${error instanceof Error ? error.stack : error}\n`).catch(
    () => {},
  );
  const suspect = ownMode ? `The mode "${ownMode.name}", or the harness under it,` : "The harness";
  return `${suspect} failed: ${messageOf(error)} (details in ${log})`;
}
