import { join } from "node:path";
import { z } from "zod";
import type { Setups } from "../domain/checks/check.ts";
import { INHERITED_SPEC_FILE, type InheritedSpec, withProofsOf } from "../domain/spec/inherited-spec.ts";
import { parseJson } from "../domain/util/json.ts";
import { GeneratedFiles } from "../workspace/generated-files.ts";
import { type NamedCheck, setupsFile } from "./codegen/test-files.ts";
import { checkPath, type DeliveredTests, SETUPS, SUPPORT_INDEX, testPath } from "./delivered-tests.ts";
import { exportedTests, OWN_LAUNCHER, type Start, withOwnSetup } from "./export.ts";
import { type Layout, newLayout } from "./layout.ts";
import { LATEST_SUPPORT, renewRuntime } from "./renew-runtime.ts";

/** What a run or an export wants the tests' folder to hold. */
export interface WantedTests extends Start {
  checks: NamedCheck[];
  /** The files of earlier runs, which stay as they are. */
  kept: string[];
  /** The files of checks that no longer hold. */
  dropped: string[];
  setups: Setups;
  /** The set-ups whose steps this run changed. */
  amendedSetups: string[];
  spec: InheritedSpec;
  /** The text of the file that `spec` was made from, if any. */
  specSource?: string;
}

const LAUNCHER = `support/${OWN_LAUNCHER}`;
const isOfACheck = (path: string): boolean => /^(checks|tests)\//.test(path);

export interface UpdatedTests extends Layout {
  /** The file of each wanted check's test, from the app's root. */
  tests: string[];
  /** The files that are out of date and stay so, because they are the owner's. */
  outdated: string[];
}

/**
 * Writes the tests' folder, or brings the `present` one up to date.
 *
 * The settings and the README are written once. A runtime that cannot be renewed stays for the tests that run on it,
 * and this run's tests get the latest beside it.
 */
export async function updateTests(
  workspace: string,
  present: DeliveredTests | undefined,
  wanted: WantedTests,
): Promise<UpdatedTests> {
  const hasTests = present !== undefined && (await present.generated.standingOf(SUPPORT_INDEX)) !== "free";
  const { folder, isJoined, suffix } = hasTests
    ? present
    : await newLayout(workspace, wanted.manifest, present?.folder);
  const layout = { folder, isJoined, suffix };
  const generated = present?.generated ?? (await GeneratedFiles.in(join(workspace, folder)));
  const { setups, manifest, path } = wanted;
  const checks: NamedCheck[] = [];
  for (const each of wanted.checks) {
    const named = { ...each, name: await freeName(generated, each, layout) };
    checks.push((await canUseSetup(present, wanted, each)) ? named : withOwnSetup(named, setups));
  }
  const areRemoved = hasTests && (await generated.read(SUPPORT_INDEX)) === undefined;
  const isBehind = hasTests && !areRemoved && !(await renewRuntime(generated, isJoined));
  const support = isBehind && checks.length > 0 ? LATEST_SUPPORT : undefined;
  const launcher = generated.paths.includes(LAUNCHER) ? undefined : wanted.launcher;
  const files = await exportedTests({ ...layout, root: workspace, checks, setups, launcher, manifest, path, support });
  const isKeptCurrent = (path: string): boolean =>
    areRemoved
      ? path.startsWith("checks/") || (isOfACheck(path) && !files.has(path))
      : isOfACheck(path) ||
        path.startsWith(`${LATEST_SUPPORT}/`) ||
        (path === LAUNCHER && generated.paths.includes(path));

  const isStale = (path: string): boolean => isOfACheck(path) && !files.has(path) && !wanted.kept.includes(path);
  const outdated: string[] = [];
  for (const path of new Set([...generated.paths.filter(isStale), ...wanted.dropped, ...files.keys()])) {
    if (hasTests && !isKeptCurrent(path)) continue;
    const isCurrent = await generated.update(path, files.get(path));
    // A check whose set-up is not in these carries its own steps.
    const isHarmless = Object.values(SETUPS).includes(path) && wanted.amendedSetups.length === 0;
    if (!isCurrent && !isHarmless) outdated.push(`${folder}/${path}`);
  }
  if (hasTests && !areRemoved) await addPackages(generated, files.get("package.json"));
  const renamed = wanted.checks.map(({ name }, index) => [checks[index]?.name, wanted.spec.proves[name]]);
  const proves = { ...wanted.spec.proves, ...Object.fromEntries(renamed.filter(([, criterion]) => criterion)) };
  await updateSpec(generated, present?.spec, { ...wanted.spec, proves }, wanted.specSource);
  await generated.save();
  return { ...layout, outdated, tests: checks.map(({ name }) => `${folder}/${testPath(name, layout)}`) };
}

async function freeName(generated: GeneratedFiles, { name, hasFile }: NamedCheck, layout: Layout): Promise<string> {
  for (let count = 1; ; count++) {
    const free = count > 1 ? `${name}-${count}` : name;
    const [check, test] = await Promise.all(
      [checkPath(free), testPath(free, layout)].map((path) => generated.standingOf(path)),
    );
    if (hasFile ? test !== "own" : check !== "own" && (test !== "own" || check !== "free")) return free;
  }
}

/** Whether the files of set-ups will hold this check's, although the owner may have taken them over. */
async function canUseSetup(
  present: DeliveredTests | undefined,
  { setups, amendedSetups }: WantedTests,
  { check: { use } }: NamedCheck,
): Promise<boolean> {
  if (!present || use === undefined) return true;
  const { generated } = present;
  const isSame = !amendedSetups.includes(use);
  const words = (await generated.read(SETUPS.code))?.split(/[\s(){},=]+/) ?? [];
  const isInCode = words.includes(setupsFile(setups).functions.get(use)?.name ?? "");
  return (
    ((await generated.canWrite(SETUPS.yaml)) || (isSame && Object.hasOwn(present.setups, use))) &&
    ((await generated.canWrite(SETUPS.code)) || (isSame && isInCode))
  );
}

const Versions = z.record(z.string(), z.string()).optional();
const Packages = z.object({ dependencies: Versions, devDependencies: Versions });

/** A new kind of step can need a package that the earlier tests did not. */
async function addPackages(generated: GeneratedFiles, wanted = "{}"): Promise<void> {
  const text = (await generated.read("package.json")) ?? "";
  const present = parseJson(text, Packages);
  if (!present) return;
  const { dependencies, devDependencies } = present;
  const missing = Object.entries(Packages.parse(JSON.parse(wanted)).devDependencies ?? {}).filter(
    ([name]) => !dependencies?.[name] && !devDependencies?.[name],
  );
  if (missing.length === 0) return;
  const whole = { ...JSON.parse(text), devDependencies: { ...devDependencies, ...Object.fromEntries(missing) } };
  await generated.amend("package.json", jsonLike(text, whole));
}

async function updateSpec(
  generated: GeneratedFiles,
  present: InheritedSpec | undefined,
  wanted: InheritedSpec,
  source: string | undefined,
): Promise<void> {
  const text = await generated.read(INHERITED_SPEC_FILE);
  if (await generated.canWrite(INHERITED_SPEC_FILE))
    await generated.update(INHERITED_SPEC_FILE, jsonLike(text, wanted));
  else if (present)
    await generated.amend(
      INHERITED_SPEC_FILE,
      jsonLike(text, text === source ? wanted : withProofsOf(present, wanted)),
    );
}

/** A value as JSON, indented as the text that it replaces. */
function jsonLike(text: string | undefined, value: unknown): string {
  return `${JSON.stringify(value, null, /^[ \t]+/m.exec(text ?? "")?.[0] ?? 2)}\n`;
}
