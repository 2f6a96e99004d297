import type { Ledger } from "../state/ledger.ts";
import { addCost, BETWEEN_STEPS, NO_COST, type StepCost, type StepCosts } from "../state/step-costs.ts";

/** One row of the table of time and cost. */
export interface Phase extends StepCost {
  /** Such as "Plan", "Build, round 2" or "QA, round 3 (sprint 2)". No two rows share one. */
  title: string;
  kind: "plan" | "contract" | "build" | "qa" | "choice" | "other";
}

type Heading = Pick<Phase, "title" | "kind">;

const HARNESS: Heading = { title: "Set-up and delivery", kind: "other" };

/** A run's phases in the order that they began, with the harness's own last. They add up to its time and spend. */
export function phasesOf({ stepCosts, ledger }: { stepCosts: StepCosts; ledger: Ledger }): Phase[] {
  const phases = new Map<string, Phase>();
  for (const [key, cost] of stepCosts.byStep) {
    const heading = headingOf(key, cost, ledger);
    phases.set(heading.title, { ...heading, ...addCost(phases.get(heading.title) ?? NO_COST, cost) });
  }
  const isHarness = ({ title }: Phase): number => Number(title === HARNESS.title);
  return [...phases.values()].sort((first, second) => isHarness(first) - isHarness(second));
}

function headingOf(key: string, { round, usd }: StepCost & { round: number }, { rounds }: Ledger): Heading {
  const [first = "", ...rest] = key.split("/");
  const last = rest.at(-1) ?? first;
  const stage = rounds[round - 1]?.stage?.key;
  const inRound = (work: string): string =>
    round > 0 ? `${work}, round ${round}${stage ? ` (${spaced(stage)})` : ""}` : work;

  if (key === BETWEEN_STEPS || /^round-\d+$/.test(last)) return HARNESS;
  if (/^(plan|sprints|criteria|baseline)$/.test(key)) return { title: "Plan", kind: "plan" };
  if (key === "initialize") return { title: "Initialize", kind: "build" };
  if (key === "foundation") return { title: "Foundation", kind: "build" };
  if (/^(best-of|compare)-/.test(key)) return { title: "Choosing the best", kind: "choice" };
  if (/^(contract|(proposal|answer)-\d+)$/.test(last)) return { title: `Contract, ${spaced(first)}`, kind: "contract" };
  if (/^iteration-\d+$/.test(first)) {
    return last === "critique"
      ? { title: `Critique, ${spaced(first)}`, kind: "qa" }
      : { title: `Design, ${spaced(first)}`, kind: "build" };
  }
  if (last === "extension") return { title: `Plan, after round ${round}`, kind: "plan" };
  if (last === "build") return { title: inRound("Build"), kind: "build" };
  if (last === "qa") return { title: inRound("QA"), kind: "qa" };
  // Every round has this step, and in most there is no note to act on.
  if (last === "notes") return usd > 0 ? { title: inRound("Notes"), kind: "plan" } : HARNESS;
  return { title: key, kind: "other" };
}

const spaced = (key: string): string => key.replace("-", " ");
