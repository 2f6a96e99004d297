import { readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { z } from "zod";
import { checkFiles, findSetup, readChecks } from "../checks/files.ts";
import type { Check, Setups } from "../domain/checks/check.ts";
import { MANIFEST_FILE } from "../domain/settings/manifest.ts";
import { INHERITED_SPEC_FILE, InheritedSpec } from "../domain/spec/inherited-spec.ts";
import { criteriaOf } from "../domain/spec/spec.ts";
import { parseYaml } from "../domain/util/yaml.ts";
import { isReadable } from "../sandbox/access.ts";
import { isDependencyFolder, kindOf } from "../workspace/files.ts";
import { GeneratedFiles, isTestsFolder } from "../workspace/generated-files.ts";
import { setupsFile, testFile } from "./codegen/test-files.ts";
import { DEEPEST_FOLDER, type Layout, layoutOf } from "./layout.ts";

export const SETUPS = { yaml: "checks/setups.yaml", code: "tests/setups.js" };
/** Every exported test imports this. */
export const SUPPORT_INDEX = "support/index.js";
export const checkPath = (name: string): string => `checks/${name}.yaml`;
export const testPath = (name: string, { suffix }: Pick<Layout, "suffix">): string => `tests/${name}${suffix}`;

const TEST_FILE = /\.(spec|test|e2e)\.[cm]?[jt]sx?$/;

/** The tests' folder of an app that was delivered before, as its owner has left it. Paths are from that folder. */
export interface DeliveredTests extends Layout {
  generated: GeneratedFiles;
  files: string[];
  /** The checks that can be read. A file that was renamed keeps the name under which it was delivered. */
  checks: { path: string; name: string; check: Check }[];
  setups: Setups;
  spec?: InheritedSpec;
}

export async function readDeliveredTests(root: string): Promise<DeliveredTests | undefined> {
  const folder = await findFolder(root);
  return folder === undefined ? undefined : readTestsIn(root, folder);
}

export async function readTestsIn(root: string, folder: string): Promise<DeliveredTests> {
  const top = join(root, folder);
  const generated = await GeneratedFiles.in(top);
  const files = filesIn(top);
  // These are read outside the sandbox, where a link could lead anywhere.
  const inChecks = files.filter((path) => path.startsWith("checks/"));
  const readable = inChecks.every((path) => kindOf(join(top, path)) === "file") ? inChecks : [];
  const checks: DeliveredTests["checks"] = [];
  for (const path of readable.filter((each) => /\.(ya?ml|json)$/i.test(each))) {
    const read = await readChecks([join(top, path)]).catch(() => ({ checks: [] }));
    const name = path.slice("checks/".length).replace(/\.\w+$/, "");
    checks.push(...read.checks.map(({ check }) => ({ path, name, check })));
  }
  const setups = readable.includes(SETUPS.yaml) ? await setupsIn(top, generated).catch(() => ({})) : {};
  const spec = await readSpec(generated, folder).catch(() => undefined);
  const tests = { ...layoutOf(folder, generated), generated, files, checks, setups, spec };
  await recognize(tests);
  return tests;
}

/** Throws a `UsageError` if there is a spec and it is not valid. */
export async function readSpec(generated: GeneratedFiles, folder: string): Promise<InheritedSpec | undefined> {
  const text = await generated.read(INHERITED_SPEC_FILE);
  return text ? parseYaml(text, InheritedSpec, posix.join(folder, INHERITED_SPEC_FILE)) : undefined;
}

/** The Playwright tests that no replay of a check stands for: those that the owner wrote, changed or kept alone. */
export async function ownTests({ generated, files, checks, suffix }: DeliveredTests): Promise<string[]> {
  const replayed = new Set(checks.map(({ name }) => testPath(name, { suffix })));
  const own: string[] = [];
  for (const path of files.filter((each) => TEST_FILE.test(each)))
    if (!replayed.has(path) || (await generated.standingOf(path)) !== "untouched") own.push(path);
  return own;
}

/** The owner may have renamed or moved the folder. One that lies beside another manifest is another app's. */
async function findFolder(root: string): Promise<string | undefined> {
  let level = [""];
  for (let depth = 0; depth < DEEPEST_FOLDER; depth++) {
    level = level
      .flatMap((parent) => foldersIn(root, parent))
      .filter((folder) => kindOf(join(root, folder, MANIFEST_FILE)) === "none");
    const found = level.find((folder) => isTestsFolder(root, folder));
    if (found) return found;
  }
  return undefined;
}

function foldersIn(root: string, parent: string): string[] {
  return entriesIn(root, parent).flatMap(({ path, isFolder }) => (isFolder ? path : []));
}

function filesIn(root: string, parent = ""): string[] {
  return entriesIn(root, parent).flatMap(({ path, isFolder }) => (isFolder ? filesIn(root, path) : path));
}

function entriesIn(root: string, parent: string): { path: string; isFolder: boolean }[] {
  if (!isReadable(join(root, parent))) return [];
  return readdirSync(join(root, parent), { withFileTypes: true })
    .map((entry) => ({ path: posix.join(parent, entry.name), isFolder: entry.isDirectory() }))
    .filter(({ path }) => !posix.basename(path).startsWith(".") && !isDependencyFolder(join(root, path)))
    .sort((one, other) => one.path.localeCompare(other.path, "en", { numeric: true }));
}

async function setupsIn(top: string, generated: GeneratedFiles): Promise<Setups> {
  const given = parseYaml((await generated.read(SETUPS.yaml)) ?? "", z.record(z.string(), z.unknown()), SETUPS.yaml);
  const found = Object.keys(given).map(async (name) => [name, (await findSetup(name, join(top, "checks"))) ?? []]);
  return Object.fromEntries(await Promise.all(found));
}

/**
 * Finds the checks that were renamed, and which files are untouched where no hashes were listed. A check and its test
 * that still generate each other, to the letter, are as they were delivered.
 */
async function recognize({ generated, checks, setups, spec, suffix }: DeliveredTests): Promise<void> {
  const holds = async (path: string, text: string): Promise<boolean> =>
    (await generated.read(path))?.replaceAll("\r\n", "\n") === text;
  const { text: setupsCode, functions } = setupsFile(setups);
  if (await holds(SETUPS.code, setupsCode)) {
    generated.assume(SETUPS.code, setupsCode);
    generated.assume(SETUPS.yaml, checkFiles([], setups).get("setups.yaml") ?? "");
  }

  const listed = new Set(generated.paths);
  const criteria = spec ? criteriaOf(spec.spec) : [];
  for (const name of generated.paths.flatMap((path) => /^checks\/(.+)\.yaml$/.exec(path)?.[1] ?? [])) {
    const isGone = (await generated.standingOf(checkPath(name))) === "deleted";
    const criterion = criteria.find(({ id }) => id === spec?.proves[name]);
    for (const found of checks.filter(({ path }) => (isGone ? !listed.has(path) : path === checkPath(name)))) {
      const [yaml = ""] = checkFiles([found], {}).values();
      const code = testFile({ name, criterion, check: found.check }, functions);
      if (await holds(testPath(name, { suffix }), code)) {
        generated.assume(checkPath(name), yaml);
        generated.assume(testPath(name, { suffix }), code);
      }
      if (generated.wrote(checkPath(name), yaml)) found.name = name;
    }
  }
}
