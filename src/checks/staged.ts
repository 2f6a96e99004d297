import type { Interceptions } from "../browser/interceptions.ts";
import { isStandIn, SEEDING_ADVICE, STAND_IN_ADVICE, seedingAfter } from "../domain/checks/staging.ts";
import type { Attempt } from "./attempt.ts";
import type { Problem } from "./explain.ts";

/** Where a check's proof began: the step's number, and how many requests stubs had answered by then. */
export interface ProofStart {
  step: number;
  standIns: number;
}

/** Why a check whose steps all held may have supplied its own outcome, or missed the failure that it meant to cause. */
export function whyStaged(
  { check: { steps }, setup }: Attempt,
  { standIns, unused }: Interceptions,
  start: ProofStart | undefined,
): Problem | undefined {
  const [idle] = [...unused].filter((step) => !setup.some((each) => "path" in each && each.path === step.path));
  if (idle) {
    const step = steps.findIndex((each) => "path" in each && each.do === "intercept" && each.path === idle.path) + 1;
    return { cause: "check", step, message: `No request matched ${idle.path}, so nothing was intercepted.` };
  }
  if (!start) return undefined;
  const seeding = seedingAfter(steps, start.step);
  if (seeding) return { cause: "check", step: seeding, message: `${SEEDING_ADVICE}.` };
  // A reader of the check does not see what its set-up stubs.
  const request = standIns[setup.some(isStandIn) ? 0 : start.standIns];
  if (!request) return undefined;
  return {
    cause: "check",
    step: steps.findIndex(isStandIn) + 1,
    message: `${request} was stubbed. ${STAND_IN_ADVICE}.`,
  };
}
