import { posix } from "node:path";
import { isEqual } from "ohash";
import type { EarlierCheck } from "../../domain/qa/repository.ts";
import { INHERITED_SPEC_FILE, NO_SPEC, specToInherit, withChange } from "../../domain/spec/inherited-spec.ts";
import { criteriaOf, type Spec } from "../../domain/spec/spec.ts";
import type { Ledger } from "../../domain/state/ledger.ts";
import type { NamedCheck } from "../../export/codegen/test-files.ts";
import { checkPath, type DeliveredTests, testPath } from "../../export/delivered-tests.ts";
import type { WantedTests } from "../../export/update-tests.ts";

export function namedChecks({ checks, spec }: Ledger): NamedCheck[] {
  const criteria = spec ? criteriaOf(spec) : [];
  return [...checks.values()].map(({ id, criterion, check }) => ({
    name: id,
    criterion: criteria.find((each) => each.id === criterion),
    check,
  }));
}

/** `before` is the tests' folder as a follow-up found it. Only what the run added, amended or dropped then changes. */
export async function wantedTests(ledger: Ledger, spec: Spec, before?: DeliveredTests): Promise<WantedTests> {
  const amendedSetups = ledger.amendments.flatMap((each) => (each.type === "setup-saved" ? each.name : []));
  const common = { setups: { ...before?.setups, ...ledger.setups }, amendedSetups };
  if (!before)
    return { ...common, checks: namedChecks(ledger), kept: [], dropped: [], spec: specToInherit(spec, ledger) };

  const earlier = ledger.baseline?.earlierChecks ?? matchByContent(ledger, before);
  const amended = new Set(ledger.amendments.flatMap((each) => (each.type === "check-saved" ? each.stored.id : [])));
  const outdated = earlier.filter(({ id }) => !ledger.checks.has(id) || amended.has(id));
  const dropped = outdated.flatMap(({ path, name }) => [path, testPath(name)]);

  // New checks are numbered on from every name that was ever in use.
  const used = [...before.files, ...before.generated.paths].map((path) => /^(?:checks|tests)\/C(\d+)\b/.exec(path));
  const highest = Math.max(0, ...used.map((match) => Number(match?.[1] ?? 0)));
  const offset = Math.max(0, highest - (ledger.baseline?.earlierChecks?.length ?? 0));
  const written = [];
  for (const stored of ledger.checks.values()) {
    const old = earlier.find(({ id }) => id === stored.id);
    if (old && !amended.has(old.id)) continue;
    const name = old ? await nameOfAmended(old, before) : `C${Number(stored.id.slice(1)) + offset}`;
    written.push({ ...stored, name });
  }

  const merged = withChange(before.spec ?? NO_SPEC, spec, { earlier, outdated, written });
  const criteria = criteriaOf(merged.spec);
  return {
    ...common,
    checks: written.map(({ name, check }) => ({
      name,
      criterion: criteria.find(({ id }) => id === merged.proves[name]),
      check,
    })),
    kept: before.generated.paths.filter((path) => !dropped.includes(path)),
    dropped,
    spec: merged,
    specSource: await before.generated.read(INHERITED_SPEC_FILE),
  };
}

/** An amended check takes its old place, unless the owner has made that file theirs. */
async function nameOfAmended({ path, name }: EarlierCheck, { generated }: DeliveredTests): Promise<string> {
  const isInPlace = path === checkPath(name) && (await generated.standingOf(path)) === "untouched";
  return isInPlace
    ? name
    : `${posix
        .parse(path)
        .name.replace(/[^\p{L}\p{N}_-]+/gu, "-")
        .slice(0, 40)}-amended`;
}

/** Version 0.1.0 did not record which file each check came from. */
function matchByContent({ checks }: Ledger, before: DeliveredTests): EarlierCheck[] {
  return [...checks.values()].flatMap(({ id, criterion = "", check }) => {
    const found = before.checks.find((each) => isEqual(each.check, check));
    return found ? { id, criterion, path: found.path, name: found.name } : [];
  });
}
