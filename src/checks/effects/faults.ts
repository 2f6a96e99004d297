import { isRead } from "../../browser/engine/proxy.ts";
import { cutsConnection, NO_CONNECTION } from "../../domain/checks/staging.ts";
import { isAction, isExpectation, type Step } from "../../domain/checks/steps.ts";
import { routeOf } from "./calls.ts";
import type { Call, Traffic } from "./traffic.ts";

export interface Fault {
  text: string;
  /** It is an answer of the app, and not an exception. */
  call?: Call;
}

/** The uncaught exceptions and 5xx answers during one proof, or outside all of them. */
export function faultsIn({ calls, exceptions }: Traffic, proof: number | undefined): Fault[] {
  return [
    ...calls
      .filter((call) => call.proof === proof && !call.isInjected && (call.status ?? 0) >= 500)
      .map((call) => ({ text: `${routeOf(call)} answered ${call.status}`, call })),
    ...exceptions.filter((thrown) => thrown.proof === proof).map(({ text }) => ({ text })),
  ];
}

/** What went wrong before anyone did anything, and so is no action's doing when it comes again. */
export function standingFaults(traffic: Traffic): Set<string> {
  const faults = faultsIn(traffic, undefined).filter(({ call }) => !call || isRead(call.method));
  return new Set(faults.map(({ text }) => text));
}

/** Whether a check says that this goes wrong, or brings it about. */
export function isExpected({ call, text }: Fault, steps: readonly Step[]): boolean {
  return steps.some((step) => {
    if (isExpectation(step)) return step.expect === "no-errors" && step.not;
    if (cutsConnection(step)) return !call && NO_CONNECTION.test(text);
    return call && isAction(step) && step.do === "model" && step.replies.some(({ error }) => error);
  });
}
