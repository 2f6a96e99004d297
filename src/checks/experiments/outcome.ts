import type { Problem } from "../explain.ts";

/** Why a check that passed proves nothing, and how to mend it. */
export type Objection = Pick<Problem, "step" | "message">;

/** `untested`: the experiment does not apply, or it went wrong for a reason of its own. That is never held against a check. */
export type Outcome = "survived" | "untested" | Objection;

/** A check survives where it notices what was taken away, which it cannot do before the step where that happened. */
export function outcomeOf({ step, cause }: Problem, from: number): Outcome {
  return step >= from && !["blocked", "check"].includes(cause) ? "survived" : "untested";
}
