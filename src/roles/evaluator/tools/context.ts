import type { Check, CheckResult, Setups } from "../../../domain/checks/check.ts";
import type { StoredCheck } from "../../../domain/checks/proof.ts";
import { handedIn, Refusal, type ToolReply } from "../../../domain/ports/tool.ts";
import { type Criterion, criteriaOf } from "../../../domain/spec/spec.ts";
import type { Ledger, Round } from "../../../domain/state/ledger.ts";
import { AppFailure } from "../../../domain/util/errors.ts";
import { oneLine } from "../../../domain/util/text.ts";
import { bullets } from "../../../domain/views/documents.ts";
import type { QaContext } from "../../context.ts";
import { tryChecks } from "../../replay-checks.ts";
import type { EarlyReplays } from "./early-replays.ts";

/** A check that was not kept. Its steps are as they were typed, and may not parse. */
export interface Draft {
  criterion?: string | undefined;
  title?: string | undefined;
  use?: string | undefined;
  steps: unknown[];
  /** Its replay, and the set-up as it was then. */
  replay?: { result: CheckResult; setup: unknown } | undefined;
}

/** What the evaluator's tools work on in one conversation. */
export interface EvaluatorContext {
  context: QaContext;
  ledger: Ledger;
  round: Round;
  checkpoint: string;
  /** The file of the last screenshot that this conversation took. */
  picture?: string;
  /** The kinds of action that it has performed, "desktop screenshot" or "phone screenshot", and "check". */
  tried: Set<string>;
  drafts: Map<string, Draft>;
  replays: EarlyReplays;
  /** The steps that have passed in its browser since that was last fresh. */
  browsed(): Draft;
  /** What it has still to hand in, a line each. */
  missing(): string[];
}

/** For a tool that an evaluator calls last. */
export function lastReply({ missing }: EvaluatorContext): ToolReply | string {
  const owed = missing();
  return owed.length > 0 ? `Still to do:\n${bullets(owed)}` : handedIn();
}

export function criterionNamed({ ledger }: EvaluatorContext, id: string | undefined): Criterion {
  const criterion = ledger.spec && criteriaOf(ledger.spec).find((each) => each.id === id);
  if (!criterion) throw new Refusal(id ? `There is no criterion ${id}.` : "Name its `criterion`.");
  return criterion;
}

/** What a check is called when its author gives it no title. */
export const titleFrom = ({ text }: Criterion): string => oneLine(text, 120);

/** Record the check with no `await` after this, or another conversation could take the same id. */
export function nextCheckId({ ledger }: EvaluatorContext): string {
  return `C${ledger.checksEverSaved + 1}`;
}

/** The steps of the set-ups that these checks begin with. */
export function setupsOf({ ledger }: EvaluatorContext, checks: Pick<Check, "use">[]): unknown[] {
  return checks.map(({ use }) => use && ledger.setups[use]);
}

/** An opinion counts only from someone who looked. */
export function evidencePicture({ picture }: EvaluatorContext): string {
  if (!picture)
    throw new Refusal("Look first: take a screenshot of it with the browser tool. It is kept as your evidence.");
  return picture;
}

/** A changed check must still catch each bug that it was written for, on the code where that bug was seen. */
export async function requireStillCatches(
  { context, ledger }: EvaluatorContext,
  changed: StoredCheck,
  setups?: Setups,
): Promise<void> {
  for (const finding of ledger.findings.values()) {
    if (finding.check !== changed.id || finding.withdrawn) continue;
    const [result] = await tryChecks(context, finding.checkpoint, [changed], { setups }).catch((error: unknown) => {
      throw error instanceof AppFailure
        ? new Error(`Round ${finding.round} no longer starts: ${error.message}`)
        : error;
    });
    if (result?.status === "failed" || result?.status === "flaky") continue;
    throw new Refusal(
      `Changed like this, ${changed.id} no longer fails on the build where ${finding.id} was found, so it would not catch that bug.`,
    );
  }
}
