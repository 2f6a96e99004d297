import type { StoredCheck } from "../checks/proof.ts";
import { criteriaBrokenBy, type Finding } from "../qa/finding.ts";
import type { Ledger } from "../state/ledger.ts";
import type { RoundSnapshot } from "./detailed-history.ts";
import { fixedIn } from "./run-view.ts";
import type { FindingEvidence, Proof, Replay } from "./types.ts";

/** What a criterion's verdict rested on in each round where it was due, and last in the workspace. */
export function proofsOf(id: string, snapshots: Map<number, RoundSnapshot>, current: RoundSnapshot): Proof[] {
  return [...snapshots, [undefined, current] as const].flatMap(([round, testing]) => {
    const { verdict, checks, judgements } = testing;
    const why = verdict.criteria.find(({ criterion }) => criterion.id === id)?.why;
    if (why === undefined) return [];
    const findings = [...verdict.blockers, ...verdict.knownIssues].filter((each) =>
      criteriaBrokenBy(each).includes(id),
    );
    const replays = checks
      .filter((stored) => stored.criterion === id || findings.some(({ check }) => check === stored.id))
      .map((stored) => replayOf(stored, testing));
    const hasPassed = ({ result }: Replay): number => Number(result?.status === "passed");
    return {
      round,
      why,
      replays: replays.sort((first, second) => hasPassed(first) - hasPassed(second)),
      judgement: judgements.get(id),
      findings: findings.map((finding) => finding.id),
    };
  });
}

export function evidenceOf(
  finding: Finding,
  snapshots: Map<number, RoundSnapshot>,
  { revisits }: Ledger,
): FindingEvidence {
  const replayIn = (round = 0): Replay | undefined => {
    const testing = snapshots.get(round);
    const stored = testing?.checks.find(({ id }) => id === finding.check);
    return testing && stored && replayOf(stored, testing);
  };
  return {
    seen: replayIn(finding.round),
    fixed: replayIn(fixedIn(finding, snapshots)),
    revisits: revisits.filter((each) => each.finding === finding.id),
  };
}

export function replayOf({ id, check }: StoredCheck, { results, setups }: RoundSnapshot): Replay {
  return { id, check, setup: check.use === undefined ? undefined : setups[check.use], result: results.get(id) };
}
