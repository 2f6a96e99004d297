import { PATIENCE_MS } from "../../browser/session.ts";
import { CALM } from "../../browser/settle.ts";
import { type ActionGroup, expectsOfPage, provesByAnswer } from "../../domain/checks/action-groups.ts";
import { isAction, isAside } from "../../domain/checks/steps.ts";
import { type Attempt, visiting } from "../attempt.ts";
import type { Trace, TracedProof } from "../tracer.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";

/** Replays the check as it would go if its proving action did nothing. */
export async function control(attempt: Attempt, trace: Trace, { lead, last, waitedMs }: TracedProof): Promise<Outcome> {
  if (provesByAnswer(last)) return "untested";
  const omitted = [...lead, last];
  const first = lead[0] ?? last;
  const omits = (group: ActionGroup): number | undefined => {
    if (!omitted.some(({ number }) => number === group.number)) return undefined;
    return trace.durations.get(group.number + group.steps.findIndex((step) => isAction(step) && !isAside(step))) ?? 0;
  };
  // What only just came in time for the replay must not just miss the control.
  const patienceMs = waitedMs > (attempt.patienceMs ?? PATIENCE_MS) / 2 ? waitedMs * 2 : attempt.patienceMs;
  const problem = await visiting({ ...attempt, patienceMs }, ({ session, run }) =>
    run(attempt.check.steps, {
      omits,
      async onGroup({ number }) {
        if (number === first.number && expectsOfPage(last)) await session.page();
        if (number === first.number) await session.settle(CALM.proof);
      },
    }),
  );
  if (problem) return outcomeOf(problem, first.number);
  const actions = lead.length > 0 ? `the actions of steps ${first.number} to ${last.number}` : "this action";
  return {
    step: last.number,
    message:
      `The check also passes with ${actions} left out: what it expects comes about anyway, by a timer, an animation or an ` +
      "earlier step. Expect what only the action can bring about, such as an exact value or a move in another direction, " +
      "or pause what runs by itself first. If several actions in a row are the proof, mark each.",
  };
}
