import { InstancePool } from "../checks/instance-pool.ts";
import { replayAll } from "../checks/replay.ts";
import type { CheckResult, Setups } from "../domain/checks/check.ts";
import { Experiment } from "../domain/checks/effects.ts";
import { hasProvingAction, placeOfData, type StoredCheck } from "../domain/checks/proof.ts";
import type { ModelFailure } from "../domain/ports/model-failure.ts";
import { criteriaOf } from "../domain/spec/spec.ts";
import { evidenceOn, type Ledger } from "../domain/state/ledger.ts";
import { Paused } from "../domain/util/errors.ts";
import { counted } from "../domain/util/text.ts";
import { announce, type QaContext } from "./context.ts";
import { knownPasses } from "./known-passes.ts";

export type Candidate = Pick<StoredCheck, "check" | "criterion"> & { id?: string };

interface Replaying {
  setups?: Setups;
  /** Whether this is the one time that the check is put through the experiments. */
  examines?(index: number): boolean;
  areDrafts?: boolean;
  onResult?(index: number, result: CheckResult): void;
}

/** Replays checks from fresh data on a clean copy of a checkpoint, and records nothing. */
export async function tryChecks(
  context: QaContext,
  checkpoint: string,
  candidates: Candidate[],
  { setups = context.history.ledger.setups, examines, areDrafts, onResult }: Replaying = {},
): Promise<CheckResult[]> {
  if (candidates.length === 0) return [];
  const checks = candidates.map(({ check }) => check);
  const { spec } = context.history.ledger;
  const criteria = spec ? criteriaOf(spec) : [];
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
    keeps: (index) => placeOfData(criteria.find(({ id }) => id === candidates[index]?.criterion)),
    experiments: (index) => (examines?.(index) ? Experiment.options : []),
    areDrafts,
    recordsEffects: true,
    mayGrow: context.history.settings.instances === undefined,
    picturesDir: context.testBed.picturesDir,
    signal: context.testBed.signal,
    onStart: (index) => (faultsBefore[index] = faults.length),
    onResult(index, replayed) {
      const seen = asSignOfRepair(context.history.ledger, candidates[index], replayed);
      const result = unlessModelFailed(seen, faults.slice(faultsBefore[index]).at(-1));
      results[index] = result;
      onResult?.(index, result);
    },
  }).finally(stopListening);
  return results;
}

/** Keeps a checkpoint's instances up and fresh between the replays of some work. */
export async function keepingReady<Result>(
  context: QaContext,
  checkpoint: string,
  work: () => Promise<Result>,
): Promise<Result> {
  return InstancePool.of(await context.testBed.copies.sourceOf(checkpoint)).keepingReady(work);
}

/** Replays checks for the generator. What passes is not replayed again on this checkpoint, by it or by QA. */
export async function replayAhead(
  context: QaContext,
  checkpoint: string,
  checks: StoredCheck[],
): Promise<CheckResult[]> {
  const passes = knownPasses(context.history.ledger);
  const known = checks.map((stored) => passes.on(checkpoint, stored));
  const unknown = checks.filter((_, index) => !known[index]);
  const results = await tryChecks(context, checkpoint, unknown, {
    onResult: (index, result) => unknown[index] && passes.note(checkpoint, unknown[index], result),
  });
  return known.flatMap((result) => result ?? results.shift() ?? []);
}

/**
 * A finding's own check often expects that something is left as it was, and so is vacuous once the bug is gone. It
 * proves no criterion, and has shown that it can fail.
 */
function asSignOfRepair({ findings }: Ledger, candidate: Candidate | undefined, result: CheckResult): CheckResult {
  if (result.status !== "vacuous" || !candidate?.id || candidate.criterion) return result;
  const isOfFinding = [...findings.values()].some(({ check }) => check === candidate.id);
  return isOfFinding ? { ...result, status: "passed", problem: undefined } : result;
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

/**
 * The experiments that a stored check survived. They are `due` for one that was saved while it failed, as a finding's
 * is. One that has passed with none, as in a run of an earlier version, stands as it is.
 */
function examinationOf({ evidence }: Ledger, { id, criterion }: StoredCheck): Experiment[] | "due" | undefined {
  const results = [...evidence.values()].flatMap((each) => each.results.get(id) ?? []);
  const survived = results.findLast((result) => result.survived)?.survived;
  if (survived || !criterion) return survived;
  return results.some(({ effects }) => effects) && results.every(({ status }) => status !== "passed")
    ? "due"
    : undefined;
}

/** Replays each stored check that has no result on this checkpoint yet, and records the results as they come. */
export async function replayStored(context: QaContext, checkpoint: string): Promise<void> {
  const { ledger } = context.history;
  const hasResult = ({ id }: StoredCheck): boolean => evidenceOn(ledger, checkpoint).results.has(id);
  for (;;) {
    const pending = [...ledger.checks.values()].filter((stored) => !hasResult(stored));
    if (pending.length === 0) return;
    const setups = { ...ledger.setups };
    const examinations = new Map(pending.map((stored) => [stored, examinationOf(ledger, stored)]));
    const isDue = (stored: StoredCheck | undefined): boolean =>
      stored !== undefined && examinations.get(stored) === "due";

    function record(stored: StoredCheck | undefined, replayed: CheckResult): void {
      // Meanwhile another conversation may have replayed this check, or changed it or its set-up.
      if (!stored || hasResult(stored) || ledger.checks.get(stored.id) !== stored) return;
      if (stored.check.use && setups[stored.check.use] !== ledger.setups[stored.check.use]) return;
      const survived = examinations.get(stored);
      const result = Array.isArray(survived) && replayed.status === "passed" ? { ...replayed, survived } : replayed;
      context.journal.append({ type: "check-replayed", checkpoint, check: stored.id, result });
    }

    for (const stored of pending) {
      const known = !isDue(stored) && knownPasses(ledger).on(checkpoint, stored);
      if (known) record(stored, known);
    }
    const rest = pending.filter((stored) => !hasResult(stored));
    if (rest.length > 0) announce(context, `replaying ${counted(rest.length, "check")}`);
    await tryChecks(context, checkpoint, rest, {
      examines: (index) => isDue(rest[index]),
      onResult: (index, replayed) => record(rest[index], replayed),
    });
  }
}
