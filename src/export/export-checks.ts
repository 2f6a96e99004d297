import { join } from "node:path";
import { isEqual } from "ohash";
import type { Check, Setups } from "../domain/checks/check.ts";
import { INHERITED_SPEC_FILE, NO_SPEC } from "../domain/spec/inherited-spec.ts";
import type { NamedCheck } from "./codegen/test-files.ts";
import { checkPath, type DeliveredTests, readDeliveredTests, readTestsIn, testPath } from "./delivered-tests.ts";
import { type Start, withOwnSetup } from "./export.ts";
import { folderForExport } from "./layout.ts";
import { namer } from "./names.ts";
import { type UpdatedTests, updateTests } from "./update-tests.ts";

export interface ChecksToExport extends Start {
  /** Each with the full path of its file. */
  checks: { file: string; check: Check }[];
  setups: Setups;
  /** The folder that the user asks for, by its path from the app's. */
  out?: string | undefined;
}

/** Adds a test for each check to an app's tests, or renews the one of its name. Nothing is deleted. */
export async function exportChecks(
  root: string,
  { checks, setups, out, ...start }: ChecksToExport,
): Promise<UpdatedTests> {
  const delivered = out === undefined ? await readDeliveredTests(root) : undefined;
  const present = delivered ?? (await readTestsIn(root, await folderForExport(root, start.manifest, out)));
  const { generated, spec = NO_SPEC } = present;
  const inFolder = (file: string): DeliveredTests["checks"] =>
    present.checks.filter(({ path }) => file === join(root, present.folder, path));
  // A run's proof is not replaced by another check that happens to have its title, nor its set-up by another's.
  const named = namer([...Object.keys(spec.proves), ...checks.flatMap(({ file }) => soleName(inFolder(file)) ?? [])]);
  const hasProofs = Object.keys(spec.proves).length > 0;
  const differs = (use: string): boolean => !isEqual(present.setups[use] ?? setups[use], setups[use]);

  const wanted: NamedCheck[] = [];
  const current: string[] = [];
  for (const { file, check } of checks) {
    const name = soleName(inFolder(file)) ?? named(check.title);
    const each = { name, check, hasFile: inFolder(file).length > 0 };
    const test = testPath(name, present);
    // Such a test says more than its check does: what it proves, and whether it is expected to fail.
    const isAsDelivered = each.hasFile && (await generated.standingOf(checkPath(name))) === "untouched";
    if (isAsDelivered && (await generated.read(test))) current.push(`${present.folder}/${test}`);
    else wanted.push(hasProofs && differs(check.use ?? "") ? withOwnSetup(each, setups) : each);
  }
  const updated = await updateTests(root, present, {
    ...start,
    checks: wanted,
    kept: generated.paths,
    dropped: [],
    setups: hasProofs ? { ...setups, ...present.setups } : { ...present.setups, ...setups },
    amendedSetups: hasProofs ? [] : Object.keys(setups).filter(differs),
    spec,
    specSource: await generated.read(INHERITED_SPEC_FILE),
  });
  return { ...updated, tests: [...current, ...updated.tests] };
}

/** A check with a file to itself in the tests' folder shares that file's name with its test. */
const soleName = ([first, second]: DeliveredTests["checks"]): string | undefined =>
  first && !second && /^[\p{L}\p{M}\p{N}_-]{1,60}$/u.test(first.name) ? first.name : undefined;
