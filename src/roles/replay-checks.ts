import { replayAll } from "../checks/replay.ts";
import type { CheckResult, Setups } from "../domain/checks/check.ts";
import { hasProvingAction, type StoredCheck } from "../domain/checks/proof.ts";
import type { ModelFailure } from "../domain/ports/model-failure.ts";
import { evidenceOn } from "../domain/state/ledger.ts";
import { Paused } from "../domain/util/errors.ts";
import { counted } from "../domain/util/text.ts";
import { announce, type RunContext } from "./context.ts";

type Candidate = Pick<StoredCheck, "check">;

interface Replaying {
  setups?: Setups;
  onResult?(index: number, result: CheckResult): void;
}

/** Replays checks from fresh data on a clean copy of a checkpoint, and records nothing. */
export async function tryChecks(
  context: RunContext,
  checkpoint: string,
  candidates: Candidate[],
  { setups = context.journal.history.ledger.setups, onResult }: Replaying = {},
): Promise<CheckResult[]> {
  if (candidates.length === 0) return [];
  const checks = candidates.map(({ check }) => check);
  const results: CheckResult[] = [];
  context.appClient.failure = undefined;
  await replayAll({
    browser: context.browser(),
    source: await context.copies.sourceOf(checkpoint),
    checks,
    setups,
    // A check with no marked action proves no checked criterion, so it can only be about content or a finding.
    content: (index) => !hasProvingAction(checks[index] ?? { title: "", steps: [] }),
    picturesDir: context.picturesDir,
    signal: context.signal,
    onResult(index, replayed) {
      const result = unlessModelFailed(replayed, context.appClient.failure);
      results[index] = result;
      onResult?.(index, result);
    },
  });
  return results;
}

/** A fault of the model service that the app ran into is no verdict on the app. */
function unlessModelFailed(result: CheckResult, failure: ModelFailure | undefined): CheckResult {
  const isAppsOwnMistake = failure?.kind === "http" && [400, 404, 413].includes(failure.status);
  if (result.status === "passed" || !failure || isAppsOwnMistake) return result;
  if (failure.kind === "cap") throw new Paused(failure.message);
  const message = `The app's model failed meanwhile (${failure.message}). Script it with a model step.`;
  return { ...result, status: "flaky", problem: { cause: "check", step: result.problem?.step ?? 1, message } };
}

/** Replays each stored check that has no result on this checkpoint yet, and records the results as they come. */
export async function replayStored(context: RunContext, checkpoint: string): Promise<void> {
  const { ledger } = context.journal.history;
  const { results } = evidenceOn(ledger, checkpoint);
  const pending = [...ledger.checks.values()].filter(({ id }) => !results.has(id));
  if (pending.length > 0) announce(context, `replaying ${counted(pending.length, "check")}`);
  await tryChecks(context, checkpoint, pending, {
    onResult(index, result) {
      context.journal.append({ type: "check-replayed", checkpoint, check: pending[index]?.id ?? "", result });
    },
  });
}
