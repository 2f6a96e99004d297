import { replayAll } from "../checks/replay.ts";
import type { CheckResult, Setups } from "../domain/checks/check.ts";
import { hasProvingAction, type StoredCheck } from "../domain/checks/proof.ts";
import type { ModelFailure } from "../domain/ports/model-failure.ts";
import { evidenceOn } from "../domain/state/ledger.ts";
import { Paused } from "../domain/util/errors.ts";
import { counted } from "../domain/util/text.ts";
import { announce, type QaContext } from "./context.ts";

type Candidate = Pick<StoredCheck, "check">;

interface Replaying {
  setups?: Setups;
  onResult?(index: number, result: CheckResult): void;
}

/** Replays checks from fresh data on a clean copy of a checkpoint, and records nothing. */
export async function tryChecks(
  context: QaContext,
  checkpoint: string,
  candidates: Candidate[],
  { setups = context.history.ledger.setups, onResult }: Replaying = {},
): Promise<CheckResult[]> {
  if (candidates.length === 0) return [];
  const checks = candidates.map(({ check }) => check);
  const results: CheckResult[] = [];
  // The instances share one way to the model, so any fault during a check's replay may have been that check's.
  const faults: ModelFailure[] = [];
  const faultsBefore: number[] = [];
  const source = await context.testBed.copies.sourceOf(checkpoint);
  const stopListening = context.testBed.appClient.onFailure(
    (failure) => isAppsOwnMistake(failure) || faults.push(failure),
  );
  await replayAll({
    browser: context.testBed.browser(),
    source,
    checks,
    setups: { ...setups },
    // A check with no marked action proves no checked criterion, so it can only be about content or a finding.
    content: (index) => !hasProvingAction(checks[index] ?? { title: "", steps: [] }),
    picturesDir: context.testBed.picturesDir,
    signal: context.testBed.signal,
    onStart: (index) => (faultsBefore[index] = faults.length),
    onResult(index, replayed) {
      const result = unlessModelFailed(replayed, faults.slice(faultsBefore[index]).at(-1));
      results[index] = result;
      onResult?.(index, result);
    },
  }).finally(stopListening);
  return results;
}

const isAppsOwnMistake = (failure: ModelFailure): boolean =>
  failure.kind === "http" && [400, 404, 413].includes(failure.status);

/** A fault of the model service that the app ran into is no verdict on the app. */
function unlessModelFailed(result: CheckResult, failure: ModelFailure | undefined): CheckResult {
  if (result.status === "passed" || !failure) return result;
  if (failure.kind === "cap") throw new Paused(failure.message);
  const message = `The app's model failed meanwhile (${failure.message}). Script it with a model step.`;
  return { ...result, status: "flaky", problem: { cause: "check", step: result.problem?.step ?? 1, message } };
}

/** Replays each stored check that has no result on this checkpoint yet, and records the results as they come. */
export async function replayStored(context: QaContext, checkpoint: string): Promise<void> {
  const { ledger } = context.history;
  const hasResult = ({ id }: StoredCheck): boolean => evidenceOn(ledger, checkpoint).results.has(id);
  for (;;) {
    const pending = [...ledger.checks.values()].filter((stored) => !hasResult(stored));
    if (pending.length === 0) return;
    announce(context, `replaying ${counted(pending.length, "check")}`);
    const setups = { ...ledger.setups };
    await tryChecks(context, checkpoint, pending, {
      onResult(index, result) {
        const stored = pending[index];
        // Meanwhile another conversation may have replayed this check, or changed it or its set-up.
        if (!stored || hasResult(stored) || ledger.checks.get(stored.id) !== stored) return;
        if (stored.check.use && setups[stored.check.use] !== ledger.setups[stored.check.use]) return;
        context.journal.append({ type: "check-replayed", checkpoint, check: stored.id, result });
      },
    });
  }
}
