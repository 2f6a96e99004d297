import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Browser } from "../browser/engine/chromium.ts";
import type { Check, CheckResult, Setups } from "../domain/checks/check.ts";
import type { Experiment, PlaceOfData } from "../domain/checks/effects.ts";
import type { App, AppSource } from "../domain/ports/app.ts";
import type { Attempt } from "./attempt.ts";
import { examine } from "./experiments/examine.ts";
import type { Problem } from "./explain.ts";
import { InstancePool, type Loan, ResetFailure } from "./instance-pool.ts";
import { prove } from "./prove.ts";

export interface ReplayOptions {
  browser: Browser;
  source: AppSource;
  checks: readonly Check[];
  setups: Setups;
  /** Where to keep pictures from before and after each proving action. */
  picturesDir?: string | undefined;
  /** Whether a check speaks of content that is simply there, and so needs no proving action. */
  content?: ((index: number) => boolean) | undefined;
  /** The experiments that a check must survive once it has passed. Those that could not change its result are left out. */
  experiments?: ((index: number) => readonly Experiment[]) | undefined;
  /** Where a check claims that data is kept. For `server`, each restart also empties the browser's storage. */
  keeps?: ((index: number) => PlaceOfData | undefined) | undefined;
  /** Whether the checks are new, so that one which loses its way will be mended, and needs no second replay. */
  areDrafts?: boolean | undefined;
  /** Whether a result says what each proving action did. */
  recordsEffects?: boolean | undefined;
  /** How long a step waits for its target or its expected value: 5 s unless set. */
  patienceMs?: number | undefined;
  /** Whether more instances than the source's capacity may run while the machine has idle cores. */
  mayGrow?: boolean | undefined;
  signal?: AbortSignal | undefined;
  onStart?: ((index: number) => void) | undefined;
  onResult?: ((index: number, result: CheckResult) => void) | undefined;
}

/** Replays every check from fresh data, on as many instances of the app as may run at once. */
export async function replayAll(options: ReplayOptions): Promise<CheckResult[]> {
  const { source, checks, onResult } = options;
  const results: CheckResult[] = [];
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...(options.signal ? [options.signal] : [])]);
  const pool = InstancePool.of(source);

  async function replayOne(check: Check, index: number, loan: Loan): Promise<void> {
    try {
      signal.throwIfAborted();
      options.onStart?.(index);
      const result = await replay(check, index, loan, { ...options, signal }).catch((error: unknown) => {
        // It is not tried again, as a new instance would hide the fault.
        if (error instanceof ResetFailure) return failed({ cause: "app", step: 0, message: error.message });
        throw error;
      });
      results[index] = result;
      onResult?.(index, result);
    } catch (error) {
      failure.abort(error);
    }
  }

  const replayEach = () =>
    Promise.all(checks.map((check, index) => pool.lend((loan) => replayOne(check, index, loan))));
  await pool.during(() => (options.mayGrow ? pool.growing(replayEach) : replayEach()));
  signal.throwIfAborted();
  return results;
}

/** Whether it failed for a step that cannot be performed or a target that is not there. */
export const hasLostItsWay = ({ status, problem }: CheckResult): boolean =>
  status === "failed" && (problem?.cause === "check" || problem?.cause === "target");

const failed = (problem: Problem): CheckResult => ({ status: "failed", problem });

async function replay(
  check: Check,
  index: number,
  loan: Loan,
  options: ReplayOptions & { signal: AbortSignal },
): Promise<CheckResult> {
  const { browser, source, setups, picturesDir, patienceMs, recordsEffects, signal } = options;
  const setup = check.use === undefined ? [] : Object.hasOwn(setups, check.use) && setups[check.use];
  if (!setup) return failed({ cause: "check", step: 0, message: `No set-up is named "${check.use}".` });
  const freshApp = (): Promise<App> => {
    signal.throwIfAborted();
    return loan.freshApp();
  };
  const attempt: Attempt = { browser, freshApp, check, setup, patienceMs, signal, keeps: options.keeps?.(index) };
  const experiments = options.experiments?.(index) ?? [];
  const discard = async ({ pictures = {} }: CheckResult): Promise<void> => {
    for (const name of Object.values(pictures)) if (name) await rm(join(picturesDir ?? "", name));
  };

  // With no marks, a later action may be the proof where the first turns out not to be.
  for (const ruledOut: number[] = []; ; ) {
    const how = { isContent: options.content?.(index), picturesDir, recordsEffects, experiments, ruledOut };
    const { result, trace } = await prove(attempt, how);
    // The app may hold something in memory that no answer showed, so only a pass stands on an old instance.
    const isDoubtful = loan.wasOld;
    if (result.status !== "passed") loan.distrust();
    if (options.areDrafts && hasLostItsWay(result)) return result;
    if (result.status === "failed") {
      const { result: second } = await prove(attempt, { ...how, picturesDir: undefined }).catch((error: unknown) => {
        if (error instanceof ResetFailure) return { result };
        throw error;
      });
      if (!isDoubtful) return second.status === "failed" ? result : { ...result, status: "flaky" };
      if (second.status === "failed" && second.problem?.step === result.problem?.step) return result;
      InstancePool.of(source).mayShare = false;
    }
    if (result.status !== "passed" && isDoubtful) {
      await discard(result);
      continue;
    }
    if (result.status !== "passed" || experiments.length === 0) return result;
    const { survived, objection } = await examine(attempt, trace, experiments, source);
    if (!objection) return { ...result, survived };
    if (!trace.hasOtherCandidates) return { ...result, status: "vacuous", problem: { cause: "check", ...objection } };
    ruledOut.push(...trace.proofs.map(({ last }) => last.number));
    await discard(result);
  }
}
