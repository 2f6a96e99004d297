import { isAction, type Step } from "./steps.ts";

const isSeeding = (step: Step): boolean => isAction(step) && step.do === "storage";

/** A step by which the check itself arranges what the page finds. It is never a proof. */
export const isStaging = (step: Step): boolean => isSeeding(step) || (isAction(step) && step.do === "intercept");

/** A stub that says what only the app can decide, be it a success or a refusal. An outage is no such thing. */
export function isStandIn(step: Step): boolean {
  if (!isAction(step) || step.do !== "intercept") return false;
  const { status, json, text } = step;
  if (status === undefined) return json !== undefined || text !== undefined;
  return status < 500 && ![408, 429].includes(status);
}

export const STAND_IN_ADVICE =
  "A stub proves nothing of the app: make the data with real steps, and intercept only to fail, delay or answer 5xx";

export const SEEDING_ADVICE = "Seeded storage could supply the outcome: seed it only before the action under test";

/** The number of the first step that seeds storage after the step with this number. */
export function seedingAfter(steps: readonly Step[], number: number): number | undefined {
  return steps.findIndex((step, index) => index >= number && isSeeding(step)) + 1 || undefined;
}

/** What `fetch` and its libraries throw when a request gets no answer. */
export const NO_CONNECTION = /Failed to fetch|Network ?Error/;

export const cutsConnection = (step: Step): boolean =>
  isAction(step) && (step.do === "offline" || (step.do === "intercept" && step.fail === true));
