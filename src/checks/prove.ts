import { StepFailure } from "../browser/failure.ts";
import { type ActionGroup, joined, leadUpTo, proofOf, repeatsOf } from "../domain/checks/action-groups.ts";
import type { CheckResult } from "../domain/checks/check.ts";
import type { Experiment } from "../domain/checks/effects.ts";
import { isExpectation } from "../domain/checks/steps.ts";
import { type Attempt, visiting } from "./attempt.ts";
import { explain, type Problem } from "./explain.ts";
import { isAnyFalse, whyVacuous } from "./perform.ts";
import { picturesOf } from "./pictures.ts";
import { type ProofStart, whyStaged } from "./staged.ts";
import { type Trace, Tracer } from "./tracer.ts";

interface Proving {
  /** The check speaks of content that is simply there, and so needs no proving action. */
  isContent: boolean | undefined;
  picturesDir: string | undefined;
  recordsEffects: boolean | undefined;
  /** Those that will follow a pass. */
  experiments: readonly Experiment[];
  /** The numbers of the actions that an experiment has shown not to be the proof. */
  ruledOut: number[];
}

/** Replays a check once, and finds out whether its expectations became true with its proving actions. */
export function prove(attempt: Attempt, how: Proving): Promise<{ result: CheckResult; trace: Trace }> {
  const { steps } = attempt.check;
  const { isMarked, groups, ...proof } = proofOf(steps);
  const onlyLooks = proof.onlyLooks || (how.isContent && !isMarked);
  const all = groups.map((last) => ({ lead: leadUpTo(steps, last), last }));
  const leads = new Set(all.flatMap(({ lead }) => lead.map(({ number }) => number)));
  const candidates = all.filter(
    ({ last }) => !onlyLooks && !leads.has(last.number) && !how.ruledOut.includes(last.number),
  );

  return visiting(attempt, async (visit) => {
    const { session } = visit;
    const pictures = picturesOf(session, how.picturesDir);
    const tracer = new Tracer(visit, [...attempt.setup, ...steps], how);
    let provedAt: number | undefined;
    let start: ProofStart | undefined = how.isContent && !isMarked ? { step: 0, standIns: 0 } : undefined;
    let idle: ActionGroup | undefined;
    const open = (): typeof candidates => (isMarked || provedAt === undefined ? candidates : []);

    async function begin(lead: ActionGroup[], last: ActionGroup): Promise<void> {
      if (provedAt === undefined) await pictures.take("before");
      start ??= { step: (lead[0] ?? last).number, standIns: session.interceptions.standIns.length };
      await tracer.begin(lead, last);
    }

    let problem = await visit.run(steps, {
      async onGroup(group) {
        await tracer.onGroup(group);
        const joint = open().find(({ lead }) => lead[0]?.number === group.number);
        if (joint && (await isAnyFalse(session, joined(joint.lead, joint.last)))) await begin(joint.lead, joint.last);
      },
      tests: ({ number }) => !(tracer.isRecording && isMarked) && open().some(({ last }) => last.number === number),
      async onBefore(group) {
        // With no marks, what is still false is the last action's to bring about.
        if (tracer.isRecording) tracer.narrow(repeatsOf(group, leadUpTo(steps, group)));
        else await begin([], group);
      },
      async onTested(group, proves) {
        if (!proves && !tracer.isRecording) idle ??= group;
      },
      async onPassed(group) {
        if (!tracer.endsProof(group) || provedAt !== undefined) return;
        provedAt = group.number;
        await pictures.take("after");
      },
      onStep: (step, number) => tracer.onStep(step, number),
    });
    const saved = await pictures.save(problem);
    await tracer.finish(problem).catch(async (error) => (problem ??= await explain(session, error, steps.length)));
    const fault = tracer.unexpectedFault;
    if (!problem && fault) problem = await explain(session, new StepFailure("app", fault.message), fault.step);

    const hasOtherCandidates = !isMarked && candidates.some(({ last }) => last.number > (provedAt ?? 0));
    const trace = { ...tracer.trace(), hasOtherCandidates };
    const effects = trace.proofs.flatMap((each) => each.effects ?? []);
    const evidence = { ...saved, ...(how.recordsEffects && effects.length > 0 && { effects }) };
    const ended = (result: CheckResult) => ({ result: { ...result, ...evidence }, trace });

    if (problem)
      return ended({ status: "failed", problem: visit.hasEmptiedStorage() ? afterEmptying(problem) : problem });
    const passes = onlyLooks ? steps.some(isExpectation) : provedAt !== undefined && !(isMarked && idle);
    const staged = passes && whyStaged(attempt, session.interceptions, start);
    if (staged) return ended({ status: "vacuous", problem: staged });
    if (passes) return ended({ status: "passed" });
    const message = idle ? whyVacuous(idle) : "No expectation comes directly after an action.";
    return ended({ status: "vacuous", problem: { cause: "check", step: idle?.number ?? 1, message } });
  });
}

function afterEmptying(problem: Problem): Problem {
  const note =
    "The restart emptied the browser's storage, all but the sign-in, as this data must be kept on the server. " +
    "Either the app keeps it only in the browser, or the check must find its way back to it as on another device.";
  return { ...problem, message: `${problem.message} ${note}` };
}
