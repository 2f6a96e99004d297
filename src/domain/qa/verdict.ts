import type { CheckResult } from "../checks/check.ts";
import { type StoredCheck, whyNoProof } from "../checks/proof.ts";
import { type Criterion, criteriaOf } from "../spec/spec.ts";
import { type Evidence, evidenceOn, type Ledger, type Round } from "../state/ledger.ts";
import { type Doubt, doubter, isExamined } from "./doubts.ts";
import { criteriaBrokenBy, type Finding } from "./finding.ts";
import { brokenTests } from "./repository.ts";
import { type Scores, shortfall, type Thresholds } from "./rubric.ts";
import { decisionOn, errorsOn } from "./sweep-errors.ts";
import { crashKey, type SweepFinding } from "./sweep-finding.ts";

export type Standing = "passed" | "failed" | "unverified" | "waived";
export type Counts = Record<Standing, number>;

export interface CriterionVerdict {
  criterion: Criterion;
  standing: Standing;
  why: string;
  /** Set where its checks pass, and it is unverified all the same. */
  doubts?: Doubt[];
}

export interface Verdict {
  criteria: CriterionVerdict[];
  counts: Counts;
  /** Open findings that break a criterion, lose data or crash. */
  blockers: Finding[];
  knownIssues: Finding[];
  fixed: Finding[];
  crashes: SweepFinding[];
  /** The sweep's other errors, until they are confirmed or dismissed. */
  undecidedErrors: SweepFinding[];
  /** The repository's own tests that passed before the change and do not now. */
  brokenTests: string[];
  scores?: Scores;
  shortfall: number;
  /** Something is known to be wrong with the app. A round that only lacks evidence starts no build. */
  needsRepair: boolean;
  passed: boolean;
}

/** What a round is held to. With no thresholds, scores do not count. */
export interface Standard {
  thresholds?: Thresholds;
  /** Criteria that are not due yet. */
  later?: readonly string[];
}

export function verdictOf(ledger: Ledger, round: Round | undefined, { thresholds, later = [] }: Standard): Verdict {
  const evidence = evidenceOn(ledger, round?.checkpoint);
  const findings = [...ledger.findings.values()].filter((finding) => !finding.withdrawn);
  const open = findings.filter((finding) => isOpen(finding, ledger, round));
  const examined = isExamined(ledger, round);
  const undecided = examined
    ? errorsOn(ledger, round?.checkpoint).filter((error) => !decisionOn(ledger, error, open))
    : [];
  const doubtsAbout = examined ? doubter(ledger, { open, undecided }) : () => [];
  const criteria = (ledger.spec ? criteriaOf(ledger.spec) : [])
    .filter(({ id }) => !later.includes(id))
    .map((criterion) => ({ criterion, ...standingOf(criterion, ledger, evidence, open, doubtsAbout) }));

  const counts: Counts = { passed: 0, failed: 0, unverified: 0, waived: 0 };
  for (const { standing } of criteria) counts[standing] += 1;

  const blocks = (finding: Finding): boolean =>
    finding.harm !== undefined ||
    criteria.some(
      ({ criterion, standing }) => standing !== "waived" && criteriaBrokenBy(finding).includes(criterion.id),
    );
  const blockers = open.filter(blocks);
  const crashes = (evidence.sweep ?? []).filter(
    (found) =>
      found.kind === "crash" && found.severity === "error" && !ledger.baseline?.crashes.includes(crashKey(found)),
  );
  const broken = brokenTests(ledger.baseline, evidence.tests);
  const owesTests = Boolean(ledger.baseline?.commands.length) && !evidence.tests;
  const scores = evidence.scoring?.scores;
  const missedBy = thresholds ? shortfall(scores, thresholds) : 0;
  const needsRepair =
    round?.startFailure !== undefined ||
    counts.failed + blockers.length + crashes.length + broken.length > 0 ||
    (scores !== undefined && missedBy > 0);

  return {
    criteria,
    counts,
    blockers,
    knownIssues: open.filter((finding) => !blocks(finding)),
    fixed: findings.filter((finding) => !open.includes(finding) && finding.round < (round?.number ?? 0)),
    crashes,
    undecidedErrors: undecided,
    brokenTests: broken,
    scores,
    shortfall: missedBy,
    needsRepair,
    passed:
      criteria.length > 0 && !needsRepair && !owesTests && counts.unverified + undecided.length === 0 && missedBy === 0,
  };
}

/** Whether a replay showed the app doing the wrong thing, as opposed to leaving the question open. */
export function showsBug(result: CheckResult | undefined): boolean {
  return result?.status === "failed" && ["expectation", "app"].includes(result.problem?.cause ?? "app");
}

function isOpen(finding: Finding, ledger: Ledger, round: Round | undefined): boolean {
  // On the code where it was seen, nothing can close it.
  if (!round || finding.checkpoint === round.checkpoint) return true;
  const visit = ledger.revisits.findLast((each) => each.finding === finding.id && each.round <= round.number);
  if (!finding.check) return !visit?.fixed;

  const resultIn = ({ checkpoint }: Round): CheckResult | undefined =>
    evidenceOn(ledger, checkpoint).results.get(finding.check ?? "");
  if (resultIn(round)?.status === "passed") return false;
  if (showsBug(resultIn(round)) || visit?.checkpoint === round.checkpoint || !finding.criterion) return true;
  // A check that lost its target does not undo a fix that was proved. Its criterion is unverified instead.
  return !ledger.rounds.slice(finding.round, round.number).some((each) => resultIn(each)?.status === "passed");
}

function standingOf(
  criterion: Criterion,
  ledger: Ledger,
  evidence: Evidence,
  open: Finding[],
  doubtsAbout: ReturnType<typeof doubter>,
): Omit<CriterionVerdict, "criterion"> {
  const waiver = ledger.waivers.get(criterion.id);
  if (waiver !== undefined) return { standing: "waived", why: waiver };

  const finding = open.find((each) => criteriaBrokenBy(each).includes(criterion.id));
  if (finding) return { standing: "failed", why: `${finding.id}: ${finding.title}` };

  const checks = [...ledger.checks.values()].filter((stored) => stored.criterion === criterion.id);
  const resultOf = ({ id }: StoredCheck): CheckResult | undefined => evidence.results.get(id);
  const broken = checks.find((stored) => showsBug(resultOf(stored)));
  if (broken) return { standing: "failed", why: `${broken.id} failed: ${resultOf(broken)?.problem?.message ?? ""}` };

  const doubtful = checks.find((stored) => resultOf(stored)?.status !== "passed");
  if (doubtful) return { standing: "unverified", why: `${doubtful.id} ${doubtAbout(resultOf(doubtful))}` };

  if (criterion.kind === "judged") {
    const judgement = evidence.judgements.get(criterion.id);
    if (!judgement) return { standing: "unverified", why: evidence.declined.get(criterion.id) ?? "not judged yet" };
    return { standing: judgement.passed ? "passed" : "failed", why: judgement.reason };
  }
  const proofs = checks
    .filter(({ check }) => whyNoProof(criterion, check) === undefined)
    .map((stored) => ({ ...stored, doubts: doubtsAbout(criterion, stored) }));
  const proof = proofs.find(({ doubts }) => doubts.length === 0);
  if (proof) return { standing: "passed", why: `${proof.id}: ${proof.check.title}` };
  const { doubts } =
    proofs.findLast((each) => each.doubts.every(({ needs }) => needs !== "check")) ?? proofs.at(-1) ?? {};
  if (doubts) return { standing: "unverified", why: `in doubt: ${doubts.map(({ why }) => why).join("; ")}`, doubts };
  return { standing: "unverified", why: evidence.declined.get(criterion.id) ?? "no check proves it yet" };
}

function doubtAbout(result: CheckResult | undefined): string {
  if (!result) return "has not been replayed";
  const doubt = result.status === "failed" ? "could not finish" : `is ${result.status}`;
  return result.problem ? `${doubt}: ${result.problem.message}` : doubt;
}
