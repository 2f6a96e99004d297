import type { CheckResult } from "../../../domain/checks/check.ts";
import type { QaContext } from "../../context.ts";
import { basisOf } from "../../known-passes.ts";
import { type Candidate, tryChecks } from "../../replay-checks.ts";

export interface EarlyReplays {
  begin(candidate: Candidate): void;
  /** The result of the replay that was begun for it, unless its set-up or criterion has changed since. */
  resultOf(candidate: Candidate): Promise<CheckResult | undefined>;
  /** Resolves when those that nobody asked for are over too. */
  idle(): Promise<unknown>;
}

/** A failing check mostly waits, so those of a reply's findings are replayed together, ahead of their calls. */
export function earlyReplays(context: QaContext, checkpoint: string, capacity: number): EarlyReplays {
  const begun = new Map<string, Promise<CheckResult[]>>();
  const keyOf = (candidate: Candidate): string => basisOf(context.history.ledger, checkpoint, candidate);
  return {
    begin(candidate) {
      // With room for one, a replay would reset the data under an earlier call.
      if (capacity <= 1 || begun.has(keyOf(candidate))) return;
      const replay = tryChecks(context, checkpoint, [candidate]);
      replay.catch(() => {});
      begun.set(keyOf(candidate), replay);
    },
    async resultOf(candidate) {
      const replay = begun.get(keyOf(candidate)) ?? tryChecks(context, checkpoint, [candidate]);
      begun.delete(keyOf(candidate));
      return (await replay)[0];
    },
    idle: () => Promise.allSettled(begun.values()),
  };
}
