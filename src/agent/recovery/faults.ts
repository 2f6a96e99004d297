import type { ModelFailure } from "../../domain/ports/model-failure.ts";
import { adviceOnConnection, adviceOnRejection, withRequestId } from "./advice.ts";

/**
 * Besides what the gateway sees. `agent`: the SDK's process failed. `tools`: the role's tools did not connect.
 * `spoilt`: the conversation is lost or too large. `thrash`: the context fills again and again with no work between.
 */
export type Fault = ModelFailure | { kind: "agent" | "tools" | "spoilt" | "thrash"; message: string };

export type Remedy =
  | { do: "retry" | "wait"; at: number; reason: string; onFallback?: boolean }
  | { do: "reset" | "pause"; reason: string };

/** Each count of faults includes the latest. */
export interface FaultTally {
  /** Faults of this sort in a row, with no whole reply between them. */
  streak: number;
  /** Faults of this sort since the work last went well. */
  repeats: number;
  /** Faults of any sort since then. */
  faults: number;
  /** Resets that no long stretch of work has followed. */
  resets: number;
  inAll: { faults: number; resets: number };
}

export interface Circumstances extends FaultTally {
  now: number;
  deadline?: number;
  /** Whether the service has ever answered in this run. */
  everAnswered: boolean;
  /** Whether there is a fallback model that is not in use. */
  canFallBack: boolean;
}

const MOST_RESETS = 2;
const LONGEST_BACKOFF_MS = 5 * 60_000;
const LONGEST_WAIT_MS = 24 * 60 * 60_000;
/** At the longest backoff this is about six hours. */
const MOST_RETRIES = 80;
/** However well the work goes between them. */
const MOST_IN_ALL = { faults: 1000, resets: 10 };
const FALL_BACK_AFTER = { faults: 3, waitMs: 60_000 };

const MORE_ROOM = "Resume with a model, or a server, that has a larger context.";

const AFTER_REFUSAL =
  "Resume with another --model, or reword the brief. With the setting fallbackModel, a run tries a second model by itself.";

const pause = (reason: string): Remedy => ({ do: "pause", reason });

/** Sorts every fault into retry, wait, reset or pause. None of them costs a round or counts against the app. */
export function sortFault(fault: Fault, circumstances: Circumstances): Remedy {
  const message = withRequestId(fault.message, fault);
  const { now, deadline, streak, repeats, faults, resets, inAll, everAnswered, canFallBack } = circumstances;
  const backoff = now + Math.min(500 * 2 ** (faults - 1), LONGEST_BACKOFF_MS);
  const retry = (reason: string, at = backoff): Remedy => {
    if (faults > MOST_RETRIES || inAll.faults > MOST_IN_ALL.faults) {
      return pause(`The model service keeps failing: ${reason}. Resume when it is back.`);
    }
    const objection = objectionToWait({ until: at, reason }, now, deadline);
    return objection ? pause(objection) : { do: at > backoff ? "wait" : "retry", at, reason };
  };
  const reset = (reason: string, most = MOST_RESETS, advice = "Resume to try again."): Remedy =>
    resets < most && inAll.resets < MOST_IN_ALL.resets
      ? { do: "reset", reason }
      : pause(`A fresh conversation fails the same way: ${reason}. The work so far is kept. ${advice}`);
  // A reply that gets through between two faults buys more tries, but not endless ones.
  const resetAfter = (tries: number, reason: string, advice?: string): Remedy =>
    streak < tries && repeats < 2 * tries ? retry(reason) : reset(reason, MOST_RESETS, advice);
  const fallBack = (reason: string): Remedy => {
    const remedy = retry(reason, now);
    return remedy.do === "retry" ? { ...remedy, onFallback: true } : remedy;
  };

  switch (fault.kind) {
    case "cap":
    case "reserve":
      return pause(fault.message);
    // Another model usually answers the same request.
    case "refusal": {
      const refused = withRequestId(`refused the request${fault.category ? ` as "${fault.category}"` : ""}`, fault);
      if (canFallBack) return fallBack(`the model ${refused}`);
      return pause(`The model ${refused}. The work so far is kept. ${AFTER_REFUSAL}`);
    }
    case "unreachable":
      return everAnswered || streak < 3
        ? retry(`the model service cannot be reached (${fault.message})`)
        : pause(`The model service cannot be reached (${fault.message}). ${adviceOnConnection(fault.message)}`);
    case "stall":
      return resetAfter(3, message, "If the server is only slow, resume with a longer --stall-timeout.");
    case "cut":
    case "malformed":
    case "empty":
      return resetAfter(3, message);
    // The SDK has already told the model three times to work in pieces, and each such reply costs dollars.
    case "overlong":
      return reset(message, 1, "Resume with another model or a lower effort.");
    case "thrash":
      return reset(fault.message, 1, "Raise the role's contextLimit, or resume with a model that has more room.");
    case "spoilt":
      return reset(fault.message);
    case "agent":
      return resetAfter(2, `the agent failed: ${fault.message}`);
    case "tools":
      return repeats < 3
        ? retry(fault.message)
        : pause(`The harness failed, which says nothing about the app: ${fault.message}. Resume to try again.`);
    case "http": {
      const said = `${fault.status}: ${message}`;
      const advice = adviceOnRejection(fault);
      if (advice) return pause(`The model service answered ${said}. ${advice}`);
      if (fault.status < 500 && ![408, 409, 429].includes(fault.status)) {
        if (/prompt is too long/.test(fault.message)) return resetAfter(1, said, MORE_ROOM);
        return resetAfter(fault.status === 413 || /too long|image/i.test(fault.message) ? 1 : 2, said);
      }
      const at = Math.max(fault.retryAt ?? 0, backoff);
      const isLasting = faults >= FALL_BACK_AFTER.faults || at - now > FALL_BACK_AFTER.waitMs;
      return canFallBack && isLasting ? fallBack(said) : retry(said, at);
    }
  }
}

/** Why the run should pause instead of sitting out a wait. */
export function objectionToWait(
  { until, reason }: { until: number; reason: string },
  now: number,
  deadline = Number.POSITIVE_INFINITY,
): string | undefined {
  if (until <= now || (until < deadline && until - now <= LONGEST_WAIT_MS)) return undefined;
  const wait = `The next try would be at ${new Date(until).toLocaleString()} (${reason})`;
  return until < deadline
    ? `${wait}, more than a day from now. Resume then.`
    : `${wait}, which is past the deadline. Set a later one with \`whetstone resume --until TIME\`.`;
}
