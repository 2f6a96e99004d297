import type { StoredCheck } from "../checks/proof.ts";
import type { Ledger } from "../state/ledger.ts";
import type { CriterionVerdict, Verdict } from "./verdict.ts";

/** As many as one conversation can read with care. */
const MOST_PROOFS = 60;

export type ProofToRead = CriterionVerdict & { checks: StoredCheck[] };

/** Its checks pass, and have not been sent back. */
export function hasPassingProof({ criterion, standing, doubts }: CriterionVerdict): boolean {
  if (criterion.kind === "judged" || criterion.source === "earlier") return false;
  return standing === "passed" || (doubts?.every(({ needs }) => needs !== "check") ?? false);
}

export const awaitsReview = (each: CriterionVerdict): boolean =>
  hasPassingProof(each) && (each.doubts?.some(({ needs }) => needs === "review") ?? false);

/** What to show an evaluator who wrote no checks: each proof once, and again while it is in doubt. */
export function proofsToRead(ledger: Ledger, { criteria }: Verdict): ProofToRead[] {
  const proofs = criteria.filter(hasPassingProof).map((each) => ({
    ...each,
    checks: [...ledger.checks.values()].filter(({ criterion }) => criterion === each.criterion.id),
  }));
  const unread = proofs.filter(({ checks }) => checks.some(({ id }) => !ledger.checksRead.has(id)));
  return [...new Set([...unread.slice(0, MOST_PROOFS), ...proofs.filter(awaitsReview)])];
}

export function hasUnreadProofs(ledger: Ledger, verdict: Verdict): boolean {
  return proofsToRead(ledger, verdict).some(({ checks }) => checks.some(({ id }) => !ledger.checksRead.has(id)));
}
