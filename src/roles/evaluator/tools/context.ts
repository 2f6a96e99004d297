import { z } from "zod";
import { Check, type Setups } from "../../../domain/checks/check.ts";
import type { StoredCheck } from "../../../domain/checks/proof.ts";
import { Refusal } from "../../../domain/ports/tool.ts";
import { type Criterion, criteriaOf } from "../../../domain/spec/spec.ts";
import type { Ledger, Round } from "../../../domain/state/ledger.ts";
import { AppFailure } from "../../../domain/util/errors.ts";
import type { QaContext } from "../../context.ts";
import { tryChecks } from "../../replay-checks.ts";

/** What the evaluator's tools work on in one conversation. */
export interface EvaluatorContext {
  context: QaContext;
  ledger: Ledger;
  round: Round;
  checkpoint: string;
  /** The file of the last screenshot that this conversation took. */
  picture?: string;
  /** The kinds of action that it has performed, and "desktop screenshot" or "phone screenshot". */
  tried: Set<string>;
}

/** The guide teaches the steps, so a tool's schema need not. */
export const shownSteps = z.array(z.looseObject({}));
export const CheckBody = Check.omit({ title: true });
export const shownBody = { use: z.string().optional(), steps: shownSteps };

export function criterionNamed({ ledger }: EvaluatorContext, id: string): Criterion {
  const criterion = ledger.spec && criteriaOf(ledger.spec).find((each) => each.id === id);
  if (!criterion) throw new Refusal(`There is no criterion ${id}.`);
  return criterion;
}

/** Record the check with no `await` after this, or another conversation could take the same id. */
export function nextCheckId({ ledger }: EvaluatorContext): string {
  return `C${ledger.checksEverSaved + 1}`;
}

export function requireSetup({ ledger }: EvaluatorContext, { use }: Pick<Check, "use">): void {
  if (use !== undefined && !Object.hasOwn(ledger.setups, use)) throw new Refusal(`No set-up is named "${use}".`);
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
