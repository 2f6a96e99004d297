import { join } from "node:path";
import { z } from "zod";
import { checkFiles } from "../checks/files.ts";
import type { Setups } from "../domain/checks/check.ts";
import { INHERITED_SPEC_FILE, type InheritedSpec, withProofsOf } from "../domain/spec/inherited-spec.ts";
import { freeTestsFolder, GeneratedFiles } from "../workspace/generated-files.ts";
import { type NamedCheck, setupsFile } from "./codegen/test-files.ts";
import { checkPath, type DeliveredTests, SETUPS, testPath } from "./delivered-tests.ts";
import { exportedTests, withOwnSetup } from "./export.ts";
import { LATEST_SUPPORT, renewRuntime } from "./renew-runtime.ts";

/** What a run wants the tests' folder to hold. */
export interface WantedTests {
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
  /** Without one, a new folder gets only the checks. */
  launcher?: string;
}

/** Every exported test imports this. */
const SUPPORT = "support/index.js";
const isOfACheck = (path: string): boolean => /^(checks|tests)\//.test(path);

/**
 * Writes the tests' folder, or brings the `present` one up to date. Returns the files that are out of date and stay
 * so, because they are the owner's.
 *
 * The settings and the README are written once. A runtime that cannot be renewed stays for the tests that run on it,
 * and this run's tests get the latest beside it.
 */
export async function updateTests(
  workspace: string,
  present: DeliveredTests | undefined,
  wanted: WantedTests,
): Promise<string[]> {
  const folder = present?.folder ?? freeTestsFolder(workspace);
  const generated = present?.generated ?? (await GeneratedFiles.in(join(workspace, folder)));
  const { launcher, setups } = wanted;
  const isNew = (await generated.standingOf(SUPPORT)) === "free" && launcher !== undefined;
  const hasTests = isNew || (await generated.read(SUPPORT)) !== undefined;
  const checks: NamedCheck[] = [];
  for (const each of wanted.checks) {
    const named = { ...each, name: await freeName(generated, each.name) };
    checks.push((await canUseSetup(present, wanted, each)) ? named : withOwnSetup(named, setups));
  }
  const isBehind = hasTests && !isNew && !(await renewRuntime(generated));
  const support = isBehind && launcher !== undefined && checks.length > 0 ? LATEST_SUPPORT : undefined;
  const files = hasTests
    ? await exportedTests({ checks, setups, launcher: launcher ?? "", folder, support })
    : new Map([...checkFiles(checks, setups)].map(([name, text]) => [`checks/${name}`, text]));

  const isStale = (path: string): boolean => isOfACheck(path) && !files.has(path) && !wanted.kept.includes(path);
  const outdated: string[] = [];
  for (const path of new Set([...generated.paths.filter(isStale), ...wanted.dropped, ...files.keys()])) {
    if (!isNew && !isOfACheck(path) && !path.startsWith(`${LATEST_SUPPORT}/`)) continue;
    const isCurrent = await generated.update(path, files.get(path));
    // A check whose set-up is not in these carries its own steps.
    const isHarmless = Object.values(SETUPS).includes(path) && wanted.amendedSetups.length === 0;
    if (!isCurrent && !isHarmless) outdated.push(`${folder}/${path}`);
  }
  if (hasTests && !isNew) await addPackages(generated, files.get("package.json"));
  const renamed = wanted.checks.map(({ name }, index) => [checks[index]?.name, wanted.spec.proves[name]]);
  const proves = { ...wanted.spec.proves, ...Object.fromEntries(renamed.filter(([, criterion]) => criterion)) };
  await updateSpec(generated, present?.spec, { ...wanted.spec, proves }, wanted.specSource);
  await generated.save();
  return outdated;
}

async function freeName(generated: GeneratedFiles, name: string): Promise<string> {
  for (let count = 1; ; count++) {
    const free = count > 1 ? `${name}-${count}` : name;
    const [check, test] = await Promise.all(
      [checkPath(free), testPath(free)].map((path) => generated.standingOf(path)),
    );
    if (check !== "own" && (test !== "own" || check !== "free")) return free;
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
  const text = await generated.read("package.json");
  const present = Packages.safeParse(jsonIn(text));
  if (!text || !present.success) return;
  const { dependencies, devDependencies } = present.data;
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

function jsonIn(text = ""): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A value as JSON, indented as the text that it replaces. */
function jsonLike(text: string | undefined, value: unknown): string {
  return `${JSON.stringify(value, null, /^[ \t]+/m.exec(text ?? "")?.[0] ?? 2)}\n`;
}
