import { isEqual } from "ohash";
import { z } from "zod";
import type { Criterion } from "../spec/spec.ts";
import { isMarked, proofOf } from "./action-groups.ts";
import { Check } from "./check.ts";
import type { PlaceOfData } from "./effects.ts";
import { whyOutcomeUnread } from "./promised.ts";
import { isStaging, isStandIn, SEEDING_ADVICE, STAND_IN_ADVICE, seedingAfter } from "./staging.ts";
import { isAction, isExpectation, type Step } from "./steps.ts";

/** A check that a run keeps and replays. One with no criterion belongs to a finding alone. */
export const StoredCheck = z.object({ id: z.string(), criterion: z.string().optional(), check: Check });
export type StoredCheck = z.infer<typeof StoredCheck>;

const isRestart = (step: Step): boolean => isAction(step) && step.do === "restart";

/** Why this check, even when it passes, would not prove the criterion; nothing when it would. */
export function whyNoProof(criterion: Criterion, { steps }: Check): string | undefined {
  if (criterion.kind === "judged") return `${criterion.id} is judged, so no check proves it`;
  if (!steps.some(isExpectation)) return "it expects nothing";
  if (steps.some(isStandIn)) return `it stubs an answer. ${STAND_IN_ADVICE}`;
  if (seedingAfter(steps, steps.findIndex(isMarked) + 1)) return `it seeds storage. ${SEEDING_ADVICE}`;
  if (criterion.kind === "content") return undefined;

  const proof = proofOf(steps);
  const marked = proof.isMarked ? proof.groups.flatMap(({ action }) => action ?? []) : [];
  if (marked.length === 0) return "no action is marked `proves: true`";
  const provingActions = marked.filter((step) => !["goto", "restart", "open"].includes(step.do));
  if (provingActions.length === 0) return "`proves` must mark what the user does, not a goto or a restart";
  if (criterion.story && provingActions.every((step) => step.do === "api")) {
    return `${criterion.id} is a user story, so its proving action must happen in the browser, not through the API`;
  }
  const afterProof = steps.slice(steps.findIndex(isMarked));
  const restart = afterProof.findIndex(isRestart);
  if (criterion.keepsData && (restart < 0 || !afterProof.slice(restart).some(isExpectation))) {
    return `${criterion.id} claims that data is kept, so a restart step and then an expectation must follow the proof`;
  }
  return whyOutcomeUnread(criterion, steps);
}

/** Where a criterion says that its data is kept, if it speaks of that. */
export function placeOfData(criterion: Criterion | undefined): PlaceOfData | undefined {
  if (!criterion?.keepsData) return undefined;
  return criterion.promises?.includes("stored-on-server") ? "server" : "anywhere";
}

/** Whether an amended check still expects all that the original did, in order, wherever on the page it now looks. */
export function keepsExpectations(original: Check, amended: Check): boolean {
  const expected = ({ steps }: Check): unknown[] =>
    steps.filter((step) => isExpectation(step) || isRestart(step)).map((step) => ({ ...step, target: "" }));
  if (!isEqual(original.steps.filter(isStaging), amended.steps.filter(isStaging))) return false;
  const missing = expected(original);
  for (const step of expected(amended)) if (isEqual(step, missing[0])) missing.shift();
  return missing.length === 0;
}

export function hasProvingAction({ steps }: Check): boolean {
  return steps.some(isMarked);
}
