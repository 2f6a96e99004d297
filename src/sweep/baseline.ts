import type { ComparedSweep, SweepResult } from "../domain/ports/test-results.ts";
import type { SweepFinding } from "../domain/qa/sweep-finding.ts";
import { identitiesOf } from "./identity.ts";

function isIn(baseline: SweepFinding[], finding: SweepFinding): boolean {
  // A warning that has become an error is new.
  const entries = baseline.filter(({ severity }) => severity === "error" || finding.severity === "warning");
  const identities = entries.flatMap(identitiesOf);
  const isListed = (identity: string): boolean => identities.includes(identity);
  // One crash can be met by many ways, but a further control that is dead or forgets is a further defect.
  const isPerControl = finding.kind === "dead-control" || finding.kind === "lost-on-reload";
  return identitiesOf(finding)[isPerControl ? "every" : "some"](isListed);
}

export function compare(result: SweepResult, baseline: SweepFinding[]): Required<ComparedSweep> {
  const known = result.findings.filter((finding) => isIn(baseline, finding));
  const seen = new Set(known.flatMap(identitiesOf));
  return {
    ...result,
    findings: result.findings.filter((finding) => !known.includes(finding)),
    known,
    notSeen: baseline.filter((entry) => !identitiesOf(entry).some((identity) => seen.has(identity))),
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
