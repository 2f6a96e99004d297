import { isEqual } from "ohash";
import { z } from "zod";
import type { Check } from "../checks/check.ts";
import type { StoredCheck } from "../checks/proof.ts";
import type { Ledger } from "../state/ledger.ts";
import { type Criterion, criteriaOf, Spec } from "./spec.ts";

/** Lies beside a delivered app's checks, so that a follow-up starts from its spec. */
export const INHERITED_SPEC_FILE = "spec.json";

export const InheritedSpec = z.object({
  format: z.literal(1),
  spec: Spec,
  /** The criterion that each check file proves, by the file's name without `.yaml`. */
  proves: z.record(z.string(), z.string()),
});
export type InheritedSpec = z.infer<typeof InheritedSpec>;

export function specToInherit({ spec, checks }: Ledger): InheritedSpec | undefined {
  const proves = [...checks.values()].flatMap(({ id, criterion }) => (criterion ? [[id, criterion]] : []));
  return spec && { format: 1, spec, proves: Object.fromEntries(proves) };
}

/**
 * The earlier spec, cut down to what these checks still prove, under new ids (`E1`, `E2`…) that leave the usual ones
 * to the change. A check of the user's own, or of a finding, becomes a criterion under its title.
 */
export function inherit(
  { spec, proves }: InheritedSpec,
  checks: { name: string; check: Check }[],
): { spec: Spec; stored: StoredCheck[] } {
  const earlier = new Map(criteriaOf(spec).map((criterion) => [criterion.id, criterion]));
  const renamed = new Map<string, Criterion>();
  const distinct = checks.filter(
    ({ check }, index) => checks.findIndex((other) => isEqual(other.check, check)) === index,
  );
  const stored = distinct.map(({ name, check }, index) => {
    const old = earlier.get(proves[name] ?? "");
    const key = old?.id ?? `check ${index}`;
    // Its check passed before the change, so passing again is all that is asked of it.
    const criterion: Criterion = renamed.get(key) ?? {
      id: `E${renamed.size + 1}`,
      text: old?.text ?? check.title,
      source: "earlier",
      kind: "content",
      story: false,
      keepsData: false,
    };
    renamed.set(key, criterion);
    return { id: `C${index + 1}`, criterion: criterion.id, check };
  });
  const features = [
    {
      title: "What already works",
      description: "Proved by earlier runs. It must go on working.",
      criteria: [...renamed.values()],
    },
  ];
  return { spec: { ...spec, features, contracts: undefined, assumptions: [] }, stored };
}

/** The change's own spec, followed by what it must not break. */
export function withInherited(change: Spec, inherited: Spec | undefined, replaces: string[]): Spec {
  const kept = (inherited?.features ?? []).map((feature) => ({
    ...feature,
    criteria: feature.criteria.filter(({ id }) => !replaces.includes(id)),
  }));
  return { ...change, features: [...change.features, ...kept.filter(({ criteria }) => criteria.length > 0)] };
}
