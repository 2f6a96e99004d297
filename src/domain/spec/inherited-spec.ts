import { isEqual } from "ohash";
import { z } from "zod";
import type { Check } from "../checks/check.ts";
import type { StoredCheck } from "../checks/proof.ts";
import type { EarlierCheck } from "../qa/repository.ts";
import { type Criterion, criteriaOf, isEarlier, reviseSpec, Spec } from "./spec.ts";

/** Lies beside a delivered app's checks, so that a follow-up starts from its spec. */
export const INHERITED_SPEC_FILE = "spec.json";

/** What a follow-up said of its own change. The app's name, design and data model stay as first written. */
const Change = Spec.pick({ name: true, overview: true, dataModel: true, design: true, ai: true });

/** It is the owner's file too, so fields that they add are kept. */
export const InheritedSpec = z.looseObject({
  format: z.literal(1),
  spec: Spec.loose(),
  /** The criterion that each check file proves, by the file's name without `.yaml`. */
  proves: z.record(z.string(), z.string()),
  changes: z.array(Change.loose()).optional(),
});
export type InheritedSpec = z.infer<typeof InheritedSpec>;

/** Stands in where the owner has kept the checks and deleted the spec. */
export const NO_SPEC: InheritedSpec = {
  format: 1,
  spec: { name: "The app", overview: "", audience: "", dataModel: "", design: "", assumptions: [], features: [] },
  proves: {},
};

/** What a follow-up did with the checks. Criteria have the ids of its own spec, and names are those of files. */
export interface ChangedChecks {
  earlier: EarlierCheck[];
  /** Those of `earlier` that it amended or dropped. */
  outdated: EarlierCheck[];
  written: { name: string; criterion?: string }[];
}

/** The app's spec with a follow-up's features numbered on from its own, and without the criteria that it replaced. */
export function withChange(app: InheritedSpec, change: Spec, checks: ChangedChecks): InheritedSpec {
  const ids = new Map(checks.earlier.map(({ criterion, name }) => [criterion, app.proves[name]]));
  const standing = new Set(criteriaOf(change).map(({ id }) => id));
  const replaced = [...ids].flatMap(([id, old]) => (old && !standing.has(id) ? old : []));
  const rest = reviseSpec(app.spec, "", [], replaced);

  const numbers = criteriaOf(app.spec).map(({ id }) => Number(/^F(\d+)\./.exec(id)?.[1] ?? 0));
  let last = Math.max(0, ...numbers);
  const renumber = <Group extends { criteria: Criterion[] }>(group: Group): Group => {
    last += 1;
    for (const [index, { id }] of group.criteria.entries()) ids.set(id, `F${last}.${index + 1}`);
    return { ...group, criteria: group.criteria.map((each) => ({ ...each, id: ids.get(each.id) ?? each.id })) };
  };
  const features = [...rest.features, ...change.features.filter((each) => !isEarlier(each)).map(renumber)];
  const contracts = [...(rest.contracts ?? []), ...(change.contracts ?? []).map(renumber)];

  const gone = new Set(checks.outdated.map(({ name }) => name));
  const proves = [
    ...Object.entries(app.proves).filter(([name]) => !gone.has(name)),
    ...checks.written.map(({ name, criterion }) => [name, ids.get(criterion ?? "")]),
  ];
  return {
    ...app,
    spec: {
      ...rest,
      assumptions: [...new Set([...rest.assumptions, ...change.assumptions])],
      features: features.filter(({ criteria }) => criteria.length > 0),
      contracts: contracts.length > 0 ? contracts : undefined,
    },
    proves: Object.fromEntries(proves.filter(([, criterion]) => criterion)),
    changes: [...(app.changes ?? []), Change.parse(change)],
  };
}

/** A spec that its owner edited, with the checks that it does not know of yet, and what they prove. */
export function withProofsOf(own: InheritedSpec, latest: InheritedSpec): InheritedSpec {
  const added = Object.entries(latest.proves).filter(([name]) => !Object.hasOwn(own.proves, name));
  const known = new Set(criteriaOf(own.spec).map(({ id }) => id));
  const isNew = ({ criteria }: { criteria: Criterion[] }): boolean =>
    criteria.every(({ id }) => !known.has(id)) && criteria.some(({ id }) => added.some(([, each]) => each === id));
  const contracts = [...(own.spec.contracts ?? []), ...(latest.spec.contracts ?? []).filter(isNew)];
  return {
    ...own,
    spec: {
      ...own.spec,
      features: [...own.spec.features, ...latest.spec.features.filter(isNew)],
      contracts: contracts.length > 0 ? contracts : undefined,
    },
    proves: { ...own.proves, ...Object.fromEntries(added) },
  };
}

/**
 * The earlier spec, cut down to what these checks still prove, under new ids (`E1`, `E2`…) that leave the usual ones
 * to the change. A check of the user's own, or of a finding, becomes a criterion under its title.
 */
export function inherit(
  { spec, proves, changes = [] }: InheritedSpec,
  checks: { path: string; name: string; check: Check }[],
): { spec: Spec; stored: (StoredCheck & EarlierCheck)[] } {
  const earlier = new Map(criteriaOf(spec).map((criterion) => [criterion.id, criterion]));
  const renamed = new Map<string, Criterion>();
  const distinct = checks.filter(
    ({ check }, index) => checks.findIndex((other) => isEqual(other.check, check)) === index,
  );
  const stored = distinct.map(({ path, name, check }, index) => {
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
    return { id: `C${index + 1}`, criterion: criterion.id, check, path, name };
  });
  const features = [
    {
      title: "What already works",
      description: "Proved by earlier runs. It must go on working.",
      criteria: [...renamed.values()],
    },
  ];
  const asChanged = (part: "dataModel" | "design" | "ai"): string =>
    [spec[part], ...changes.map((each) => each[part] && `Since "${each.name}": ${each[part]}`)]
      .filter(Boolean)
      .join("\n\n");
  const parts = { dataModel: asChanged("dataModel"), design: asChanged("design"), ai: asChanged("ai") || undefined };
  return { spec: Spec.parse({ ...spec, ...parts, features, contracts: undefined, assumptions: [] }), stored };
}

/** The change's own spec, followed by what it must not break. */
export function withInherited(change: Spec, inherited: Spec | undefined, replaces: string[]): Spec {
  const kept = (inherited?.features ?? []).map((feature) => ({
    ...feature,
    criteria: feature.criteria.filter(({ id }) => !replaces.includes(id)),
  }));
  return { ...change, features: [...change.features, ...kept.filter(({ criteria }) => criteria.length > 0)] };
}
