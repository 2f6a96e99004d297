import { serialize } from "ohash";
import type { CheckResult } from "../domain/checks/check.ts";
import { placeOfData, type StoredCheck } from "../domain/checks/proof.ts";
import { criteriaOf } from "../domain/spec/spec.ts";
import type { Ledger } from "../domain/state/ledger.ts";

interface Seen {
  results: Map<string, CheckResult>;
  /** The ids of the checks that have been flaky. */
  unsteady: Set<string>;
}

const seenIn = new WeakMap<Ledger, Seen>();

/** All that a result rests on. */
export function basisOf(ledger: Ledger, checkpoint: string, { check, criterion }: Omit<StoredCheck, "id">): string {
  const keeps = placeOfData(ledger.spec && criteriaOf(ledger.spec).find(({ id }) => id === criterion));
  return serialize([checkpoint, check, check.use && ledger.setups[check.use], keeps]);
}

/**
 * The passes that the harness has seen on clean copies for the generator, since this process began. The generator can
 * ask until it likes the answer, so a check that has ever given two answers on one checkpoint has none.
 */
export function knownPasses(ledger: Ledger) {
  const seen = seenIn.get(ledger) ?? { results: new Map(), unsteady: new Set() };
  seenIn.set(ledger, seen);

  return {
    note(checkpoint: string, stored: StoredCheck, result: CheckResult): void {
      const key = basisOf(ledger, checkpoint, stored);
      const earlier = seen.results.get(key) ?? result;
      if (result.status === "flaky" || result.status !== earlier.status) seen.unsteady.add(stored.id);
      seen.results.set(key, result);
    },
    on(checkpoint: string, stored: StoredCheck): CheckResult | undefined {
      const result = seen.results.get(basisOf(ledger, checkpoint, stored));
      const wasFlaky = [...ledger.evidence.values()].some(({ results }) => results.get(stored.id)?.status === "flaky");
      return result?.status === "passed" && !wasFlaky && !seen.unsteady.has(stored.id) ? result : undefined;
    },
  };
}
