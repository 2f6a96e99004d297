import type { SweepFinding } from "../domain/qa/sweep-finding.ts";
import { identitiesOf } from "./identity.ts";
import type { SweepResult } from "./sweep.ts";

/** A sweep's result beside a baseline. `findings` holds only what is new. */
export interface ComparedSweep extends SweepResult {
  /** What was found, and is in the baseline. Present only where one was given. */
  known?: SweepFinding[];
  /** What is in the baseline, and was not found. */
  notSeen?: SweepFinding[];
}

/** A warning that has become an error is new. */
function covers(entry: SweepFinding, finding: SweepFinding): boolean {
  const identities = identitiesOf(entry);
  const isWorse = entry.severity === "warning" && finding.severity === "error";
  return !isWorse && identitiesOf(finding).some((identity) => identities.includes(identity));
}

export function compare(result: SweepResult, baseline: SweepFinding[]): Required<ComparedSweep> {
  const known = result.findings.filter((finding) => baseline.some((entry) => covers(entry, finding)));
  return {
    ...result,
    findings: result.findings.filter((finding) => !known.includes(finding)),
    known,
    notSeen: baseline.filter((entry) => !known.some((finding) => covers(entry, finding))),
  };
}

/**
 * The baseline that accepts all of a result. Old entries stay as they are, so that its diff shows only what changed.
 * What was not seen is dropped only after a complete sweep, as it may lie in what was left out.
 */
export function updated(baseline: SweepFinding[], result: SweepResult): SweepFinding[] {
  const { findings, notSeen } = compare(result, baseline);
  return [...baseline.filter((entry) => !(result.complete && notSeen.includes(entry))), ...findings];
}
