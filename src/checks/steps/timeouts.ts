import { clip, StepFailure } from "../../browser/failure.ts";
import type { Action } from "../../domain/checks/steps.ts";

const OBSTACLE =
  /element is not (enabled|editable|stable|visible)|<.+ intercepts pointer events|element is outside of the viewport|element was detached/g;

/** Playwright's timeout names neither the step's target nor, but in its log, what it waited for. Other errors stay. */
export function explainTimeout(error: unknown, step: Action): unknown {
  if (!(error instanceof Error) || error.name !== "TimeoutError") return error;
  const log = clip(error.message, 20_000);
  const subject = ("target" in step && step.target) || "The page";
  const seconds = Math.round(Number(/Timeout ([\d.]+)ms/.exec(log)?.[1] ?? 0) / 1000);
  const start = `${subject} cannot be used: \`${step.do}\` waited ${seconds} s, and`;
  const obstacle = log.match(OBSTACLE)?.at(-1);
  if (obstacle) return new StepFailure("expectation", `${start} ${clip(obstacle, 300)}.`);
  if (/waiting for (scheduled )?navigation/.test(log)) {
    return new StepFailure("app", `${start} the page that it led to did not load.`);
  }
  const cause = log.includes("resolved to") ? "the page did not take the input" : "it had left the page";
  return new StepFailure("target", `${start} ${cause}.`);
}
