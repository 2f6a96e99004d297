import type { Failure } from "../domain/failure.ts";

/** `agent` is the SDK's process failing for a reason of its own, such as a lost transcript or a crash. */
export type Fault = Failure | { kind: "agent"; message: string };

export type Remedy = { do: "retry" | "wait"; at: number; reason: string } | { do: "reset" | "pause"; reason: string };

export interface Circumstances {
  now: number;
  /** Faults in a row, this one included, since the last whole reply or reset. */
  streak: number;
  /** Resets since the last whole reply. */
  resets: number;
  /** Whether the service has ever answered in this run. */
  everAnswered: boolean;
}

const MOST_RESETS = 2;
const LONGEST_BACKOFF_MS = 5 * 60_000;
/** At the longest backoff this is about six hours. */
const MOST_RETRIES = 80;

/** Sorts every fault into retry, wait, reset or pause. None of them costs a round or counts against the app. */
export function sortFault(fault: Fault, circumstances: Circumstances): Remedy {
  const { now, streak, resets, everAnswered } = circumstances;
  const pause = (reason: string): Remedy => ({ do: "pause", reason });
  const retry = (reason: string): Remedy =>
    streak > MOST_RETRIES
      ? pause(`The model service has been failing for hours: ${reason}. Resume when it is back.`)
      : { do: "retry", at: now + Math.min(500 * 2 ** (streak - 1), LONGEST_BACKOFF_MS), reason };
  const resetAfter = (tries: number, reason: string): Remedy => {
    if (streak < tries) return retry(reason);
    return resets < MOST_RESETS ? { do: "reset", reason } : pause(`Fresh conversations fail the same way: ${reason}.`);
  };

  switch (fault.kind) {
    case "cap":
    case "reserve":
      return pause(fault.message);
    case "refusal":
      return pause("The model refused the request. The work so far is kept. Resume to try again, or reword the brief.");
    case "unreachable":
      return everAnswered || streak < 3
        ? retry(`the model service cannot be reached (${fault.message})`)
        : pause(`The model service cannot be reached (${fault.message}). Check the network and ANTHROPIC_BASE_URL.`);
    case "cut":
    case "stall":
    case "malformed":
      return resetAfter(3, fault.message);
    case "agent":
      return resetAfter(2, `the agent failed: ${fault.message}`);
    case "http": {
      const said = `${fault.status}: ${fault.message}`;
      const advice = adviceOnRejection(fault.status, fault.message);
      if (advice) return pause(`The model service answered ${said}. ${advice}`);
      if (fault.retryAt && fault.retryAt > now) return { do: "wait", at: fault.retryAt, reason: said };
      if ([408, 409, 429].includes(fault.status) || fault.status >= 500) return retry(said);
      return resetAfter(fault.status === 413 || /too long|image/i.test(fault.message) ? 1 : 2, said);
    }
  }
}

/** What the user must do about an answer that no retry would change. */
function adviceOnRejection(status: number, message: string): string | undefined {
  if (status === 401) return "Set a valid key in ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN.";
  if (status === 403) return "Use a key that has permission for this model.";
  if (status === 402 || (status === 400 && /credit|billing|usage limit/i.test(message))) {
    return "Add credit to the account, or raise its spending limit.";
  }
  if (status === 404 || (status === 400 && /(unknown|invalid) model|model.*not (found|exist)/i.test(message))) {
    return "Check ANTHROPIC_BASE_URL and the model's name; `resume --model ID` changes it.";
  }
  if (status === 400 && /content filter/i.test(message)) return "The work so far is kept. Resume to try again.";
  if (status < 400) return "Set ANTHROPIC_BASE_URL to the service's final address: redirects are not followed.";
  return undefined;
}
