import type { CheckResult } from "../../../domain/checks/check.ts";
import type { QaContext } from "../../context.ts";
import { basisOf } from "../../known-passes.ts";
import { type Candidate, tryChecks } from "../../replay-checks.ts";

/** What a check is offered as. A proof is put through the experiments. */
export type Offer = Candidate & { as: "proof" | "finding" };

export interface EarlyReplays {
  begin(offer: Offer): void;
  /** The result of the replay that was begun for it, unless its set-up or criterion has changed since. */
  resultOf(offer: Offer): Promise<CheckResult>;
  /** Resolves when those that nobody asked for are over too. */
  idle(): Promise<unknown>;
}

/** Replays the checks of a reply together and ahead of their calls, from the moment that each call has been written. */
export function earlyReplays(context: QaContext, checkpoint: string, capacity: number): EarlyReplays {
  const begun = new Map<string, Promise<CheckResult>>();
  const keyOf = (offer: Offer): string => offer.as + basisOf(context.history.ledger, checkpoint, offer);

  async function replay(offer: Offer): Promise<CheckResult> {
    const isProof = offer.as === "proof";
    const [result] = await tryChecks(context, checkpoint, [offer], { examines: () => isProof, areDrafts: isProof });
    if (!result) throw new Error("The replay gave no result.");
    return result;
  }

  function start(offer: Offer, key: string): Promise<CheckResult> {
    const result = begun.get(key) ?? replay(offer);
    result.catch(() => {});
    begun.set(key, result);
    return result;
  }

  return {
    begin(offer) {
      // With room for one, a replay would reset the data under an earlier call.
      if (capacity > 1) void start(offer, keyOf(offer));
    },
    resultOf(offer) {
      const key = keyOf(offer);
      return start(offer, key).finally(() => begun.delete(key));
    },
    idle: () => Promise.allSettled(begun.values()),
  };
}
