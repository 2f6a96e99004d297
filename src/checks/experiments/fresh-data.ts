import { actionGroupsOf } from "../../domain/checks/action-groups.ts";
import { isAction, isExpectation, type Step } from "../../domain/checks/steps.ts";
import { type Attempt, visiting } from "../attempt.ts";
import { isSignIn } from "../effects/calls.ts";
import type { Trace } from "../tracer.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";

/** Actions that leave nothing behind by themselves, as a rule. */
const TRANSIENT = ["goto", "fill", "type", "hover", "scroll", "resize", "capture", "wait", "model", "dialog"];

/**
 * Tries what follows the restart on data that the proof never touched: first as if the app had lost everything, and
 * then as if it had lost only what the proof did.
 */
export async function onFreshData(attempt: Attempt, { restart, proofs, calls, values }: Trace): Promise<Outcome> {
  const { steps } = attempt.check;
  const [proof] = proofs;
  if (!attempt.keeps || !restart || !proof) return "untested";
  const preparation = steps.slice(0, (proof.lead[0] ?? proof.last).number - 1);
  const signedInAt = calls.findLast((call) => call.step <= preparation.length && isSignIn(call))?.step;
  const signIn = actionGroupsOf(preparation)
    .filter(({ number }) => number <= (signedInAt ?? 0))
    .flatMap((group) => group.steps);
  const preparesData = preparation.slice(signIn.length).some((step) => isAction(step) && !TRANSIENT.includes(step.do));

  const restartAt = steps.findIndex(
    (step, index) => index >= restart.number - 1 && isAction(step) && step.do === "restart",
  );
  const user = steps.slice(0, restartAt).findLast((step) => isAction(step) && step.do === "user");
  const back: Step[] = [...(user ? [user] : []), ...(restart.url ? [{ do: "goto", path: restart.url } as const] : [])];
  const afterwards = steps.slice(restartAt + 1);
  if (!afterwards.some(isExpectation)) return "untested";

  const variants = [
    { start: signIn, data: "on fresh data, so an app that loses everything would pass" },
    ...(preparesData
      ? [{ start: preparation, data: "without the action under test, so an app that loses its change would pass" }]
      : []),
  ];
  let outcome: Outcome = "untested";
  for (const { start, data } of variants) {
    const problem = await visiting({ ...attempt, keeps: undefined }, ({ session, run }) => {
      for (const [name, value] of values) session.values.set(name, value);
      return run([...start, ...back, ...afterwards]);
    });
    if (!problem) {
      const advice =
        "After the restart, expect the very thing that the action made or changed, or mark the action that made it. For a deletion, delete sample data, or also expect something that the check made and left.";
      return { step: restartAt + 1, message: `All that is expected after the restart also holds ${data}. ${advice}` };
    }
    if (outcome === "untested") outcome = outcomeOf(problem, start.length + 1);
  }
  return outcome;
}
