// Why a check that passes may still not prove its criterion.
import { serialize } from "ohash";
import type { Check } from "../checks/check.ts";
import type { StoredCheck } from "../checks/proof.ts";
import { type Criterion, criteriaOf } from "../spec/spec.ts";
import type { EventOf } from "../state/events.ts";
import { evidenceOn, type Ledger, type Round } from "../state/ledger.ts";
import { controlsBlamedBy, controlsProvedBy, controlsSweptBy, namesControl } from "./controls.ts";
import { criteriaBrokenBy, type Finding } from "./finding.ts";
import type { SweepFinding } from "./sweep-finding.ts";

/** After this many, nobody is asked for another check, and the criterion stays unverified. */
export const MOST_SEND_BACKS = 3;

export interface Doubt {
  /** What lifts it: another check, the word of an evaluator who wrote none, or a decision on the sweep's error. */
  needs: "check" | "review" | "decision";
  /** What a review names to answer this doubt and no later one. */
  key: string;
  why: string;
  /** The known issue that raises it. */
  finding?: string;
}

export interface LooseEnds {
  open: Finding[];
  undecided: SweepFinding[];
}

/** A feature that is not the last has no evaluator but those who write its checks. The last one's makes up for it. */
export const isExamined = (ledger: Ledger, round: Round | undefined): boolean =>
  ledger.tiesLooseEnds && round?.stage?.scored !== false;

export function sendBacksOf({ proofReviews }: Ledger, criterion: string): EventOf<"proof-reviewed">[] {
  return proofReviews.filter((review) => review.criterion === criterion && !review.isWhole);
}

// Every verdict compares each check with every other.
const spellings = new WeakMap<Check, string>();

function spellingOf(check: Check): string {
  const spelling = spellings.get(check) ?? serialize([check.use, check.steps]);
  spellings.set(check, spelling);
  return spelling;
}

const hasSameSteps = (first: Check, second: Check | undefined): boolean =>
  second !== undefined && spellingOf(first) === spellingOf(second);

/** Makes the function that lists what stands against one passing check. */
export function doubter(
  ledger: Ledger,
  { open, undecided }: LooseEnds,
): (criterion: Criterion, proof: StoredCheck) => Doubt[] {
  const criteria = new Map((ledger.spec ? criteriaOf(ledger.spec) : []).map((each) => [each.id, each]));
  const answered = new Set(ledger.proofReviews.flatMap(({ isWhole, doubts }) => (isWhole ? doubts : [])));
  // One that fails a criterion has been placed already, and holds up the round unless the user waives it.
  const unplaced = open
    .filter((finding) => criteriaBrokenBy(finding).length === 0)
    .map((finding) => ({ ...finding, controls: controlsOf(ledger, finding) }));

  return (criterion, { id, check }) => {
    if (criterion.source === "earlier") return [];
    const controls = controlsProvedBy(check);
    const sentBack = sendBacksOf(ledger, criterion.id)
      .filter(({ checks }) => checks.some((old) => hasSameSteps(check, ledger.checks.get(old)?.check)))
      .slice(-1)
      .map(({ reason }): Doubt => ({ needs: "check", key: id, why: `${id} proves only a part: ${reason}` }));
    const twins = [...ledger.checks.values()].flatMap((other): Doubt[] => {
      const its = criteria.get(other.criterion ?? "");
      if (!its || its.text === criterion.text || !hasSameSteps(check, other.check)) return [];
      const why = `${id} has the same steps as ${other.id}, the check of ${its.id}`;
      return [{ needs: "review", key: `${id}/${other.id}`, why }];
    });
    const findings = unplaced
      .filter((each) => controls.some((name) => each.controls.includes(name) || namesControl(each.title, name)))
      .map((each): Doubt => {
        const why = `${each.id} is open on the control that ${id} uses: ${each.title}`;
        return { needs: "review", key: `${id}/${each.id}`, why, finding: each.id };
      });
    const errors = undecided
      .filter((error) => controlsSweptBy(error).some((name) => controls.includes(name)))
      .map(({ kind, target }): Doubt => {
        const why = `the sweep found an error on the control that ${id} uses (${kind}, ${target})`;
        return { needs: "decision", key: id, why };
      });
    return [...sentBack, ...[...twins, ...findings].filter(({ key }) => !answered.has(key)), ...errors];
  };
}

function controlsOf(ledger: Ledger, { id, check, checkpoint }: Finding): string[] {
  const stored = ledger.checks.get(check ?? "");
  const failsAt = evidenceOn(ledger, checkpoint).results.get(check ?? "")?.problem?.step;
  const errors = [...ledger.decidedErrors.values()].filter(({ finding }) => finding === id);
  return [...(stored ? controlsBlamedBy(stored.check, failsAt) : []), ...errors.flatMap(controlsSweptBy)];
}
