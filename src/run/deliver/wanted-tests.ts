import { isEqual } from "ohash";
import type { StoredCheck } from "../../domain/checks/proof.ts";
import type { EarlierCheck } from "../../domain/qa/repository.ts";
import { verdictOf } from "../../domain/qa/verdict.ts";
import { INHERITED_SPEC_FILE, NO_SPEC, withChange } from "../../domain/spec/inherited-spec.ts";
import { criteriaOf, type Spec } from "../../domain/spec/spec.ts";
import { evidenceOn, type Ledger, roundInWorkspace } from "../../domain/state/ledger.ts";
import { KNOWN_ISSUE, type NamedCheck } from "../../export/codegen/test-files.ts";
import { checkPath, type DeliveredTests, SUPPORT_INDEX, testPath } from "../../export/delivered-tests.ts";
import { namer } from "../../export/names.ts";
import type { WantedTests } from "../../export/update-tests.ts";

export function namedChecks(ledger: Ledger, nameOf = ({ id }: StoredCheck): string => id): NamedCheck[] {
  const criteria = ledger.spec ? criteriaOf(ledger.spec) : [];
  const issues = knownIssuesIn(ledger);
  return [...ledger.checks.values()].map((stored) => ({
    name: nameOf(stored),
    criterion: criteria.find(({ id }) => id === stored.criterion),
    check: stored.check,
    knownIssue: issues.get(stored.id),
  }));
}

/** The checks that may fail in an app that passes, by their ids, each with the reason. */
function knownIssuesIn(ledger: Ledger): Map<string, string> {
  const round = roundInWorkspace(ledger);
  const { results } = evidenceOn(ledger, round?.checkpoint);
  const issues = new Map<string, string>();
  for (const { id, criterion = "" } of ledger.checks.values()) {
    const waiver = ledger.waivers.get(criterion);
    if (waiver !== undefined && results.get(id)?.status !== "passed")
      issues.set(id, `${criterion} is waived. ${waiver}`);
  }
  for (const { id, title, check } of verdictOf(ledger, round, {}).knownIssues)
    if (check) issues.set(check, `${id} ${title}`);
  return issues;
}

/**
 * `before` is the tests' folder as a follow-up found it, and only what the run added, amended or dropped then changes.
 * `present` is the folder as it is now.
 */
export async function wantedTests(
  ledger: Ledger,
  spec: Spec,
  before?: DeliveredTests,
  present?: DeliveredTests,
): Promise<WantedTests> {
  const amendedSetups = ledger.amendments.flatMap((each) => (each.type === "setup-saved" ? each.name : []));
  const common = { setups: { ...before?.setups, ...ledger.setups }, amendedSetups };
  // A name that was ever in use is not given again.
  const named = namer(
    [...(before?.files ?? []), ...(before?.generated.paths ?? [])].flatMap((path) => stemOf(path) ?? []),
  );
  if (!before) {
    // Version 0.1.0 named each file for its check's id, and the owner may have changed one since.
    const checks = namedChecks(ledger, ({ id, check }) =>
      present?.generated.paths.includes(checkPath(id)) ? id : named(check.title),
    );
    const proves = checks.flatMap(({ name, criterion }) => (criterion ? [[name, criterion.id]] : []));
    return { ...common, checks, kept: [], dropped: [], spec: { format: 1, spec, proves: Object.fromEntries(proves) } };
  }

  const earlier = ledger.baseline?.earlierChecks ?? matchByContent(ledger, before);
  const rewritten = new Set(ledger.amendments.flatMap((each) => (each.type === "check-saved" ? each.stored.id : [])));
  for (const old of earlier) if (await isFixedIssue(old, before)) rewritten.add(old.id);
  const outdated = earlier.filter(({ id }) => !ledger.checks.has(id) || rewritten.has(id));
  const dropped = outdated.flatMap(({ path, name }) => [path, testPath(name, before)]);

  // Version 0.1.0 gave someone else's project only the checks.
  const lacksTests = (await before.generated.standingOf(SUPPORT_INDEX)) === "free";
  const written: (StoredCheck & Pick<NamedCheck, "name" | "hasFile">)[] = [];
  for (const stored of ledger.checks.values()) {
    const old = earlier.find(({ id }) => id === stored.id);
    if (!old) written.push({ ...stored, name: named(stored.check.title) });
    else if (rewritten.has(old.id))
      written.push({ ...stored, name: (await isInPlace(old, before)) ? old.name : named(stored.check.title) });
    else if (lacksTests) written.push({ ...stored, name: old.name, hasFile: true });
  }

  const merged = withChange(before.spec ?? NO_SPEC, spec, { earlier, outdated, written });
  const criteria = criteriaOf(merged.spec);
  const issues = knownIssuesIn(ledger);
  return {
    ...common,
    checks: written.map(({ id, name, check, hasFile }) => ({
      name,
      hasFile,
      knownIssue: issues.get(id),
      criterion: criteria.find((each) => each.id === merged.proves[name]),
      check,
    })),
    kept: before.generated.paths.filter((path) => !dropped.includes(path)),
    dropped,
    spec: merged,
    specSource: await before.generated.read(INHERITED_SPEC_FILE),
  };
}

const stemOf = (path: string): string | undefined => /^(?:checks|tests)\/([^./]+)/.exec(path)?.[1];

/** A rewritten check takes its old place, unless the owner has made that file theirs. */
async function isInPlace({ path, name }: EarlierCheck, { generated }: DeliveredTests): Promise<boolean> {
  return path === checkPath(name) && (await generated.standingOf(path)) === "untouched";
}

/** An earlier check is one that passed, so its test need no longer expect to fail. */
async function isFixedIssue(old: EarlierCheck, tests: DeliveredTests): Promise<boolean> {
  const path = testPath(old.name, tests);
  const isMarked = (await tests.generated.read(path))?.includes(KNOWN_ISSUE) ?? false;
  return isMarked && (await tests.generated.standingOf(path)) === "untouched" && isInPlace(old, tests);
}

/** Version 0.1.0 did not record which file each check came from. */
function matchByContent({ checks }: Ledger, before: DeliveredTests): EarlierCheck[] {
  return [...checks.values()].flatMap(({ id, criterion = "", check }) => {
    const found = before.checks.find((each) => isEqual(each.check, check));
    return found ? { id, criterion, path: found.path, name: found.name } : [];
  });
}
