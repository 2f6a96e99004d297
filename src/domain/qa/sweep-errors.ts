import { evidenceOn, type Ledger } from "../state/ledger.ts";
import type { Finding } from "./finding.ts";
import { errorKey, type SweepFinding } from "./sweep-finding.ts";

/** The errors that take a decision. A crash needs none, as it blocks the round by itself. */
export function errorsOn(ledger: Ledger, checkpoint: string | undefined): SweepFinding[] {
  const { sweep = [] } = evidenceOn(ledger, checkpoint);
  return ledger.tiesLooseEnds ? sweep.filter(({ kind, severity }) => severity === "error" && kind !== "crash") : [];
}

/** What became of an error, if anything. A dismissal lasts. A confirmation lasts until its finding counts as fixed. */
export function decisionOn(ledger: Ledger, error: SweepFinding, open: Finding[]): string | undefined {
  const decision = ledger.decidedErrors.get(errorKey(error));
  if (!decision) return undefined;
  if (decision.finding === undefined) return `Dismissed in round ${decision.round}: ${decision.reason}`;
  if (ledger.findings.get(decision.finding)?.withdrawn) return `Filed as ${decision.finding}, which was withdrawn.`;
  return open.some(({ id }) => id === decision.finding) ? `Confirmed as ${decision.finding}.` : undefined;
}
