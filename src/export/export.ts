import { readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { z } from "zod";
import { checkFiles } from "../checks/files.ts";
import type { Setups } from "../domain/checks/check.ts";
import type { Step } from "../domain/checks/steps.ts";
import type { Manifest } from "../domain/settings/manifest.ts";
import { launcherScript } from "../workspace/launcher.ts";
import { stringLiteral } from "./codegen/code.ts";
import { type NamedCheck, OPTIONAL_PACKAGES, setupsFile, testFile } from "./codegen/test-files.ts";
import type { Layout } from "./layout.ts";

export const SUPPORT = "support";
/** In the runtime's folder, for a project that has no launcher. */
export const OWN_LAUNCHER = "launcher.js";

/** What the tests run on: each file's name in its folder, to its path in this package. The bundle comes first. */
const runtimeSources = (isJoined: boolean): Record<string, string> => ({
  ...(isJoined
    ? { "runtime.cjs": "dist/runtime/runtime.cjs", NOTICES: "dist/runtime/NOTICES" }
    : { "runtime.js": "dist/runtime/runtime.js" }),
  "query-sqlite.cjs": "runtime/query-sqlite.cjs",
  LICENSE: "LICENSE",
});

/** What makes the folder a Playwright project of its own, by each file's path in it. */
const OWN_PROJECT = {
  // A playwright.config.js that its user has changed is kept, and goes on importing these two.
  "support/browser/chromium.js": "dist/runtime/chromium.js",
  "support/scratch.js": "runtime/e2e/scratch.js",
  "playwright.config.js": "runtime/e2e/playwright.config.js",
};

/** Git hosts fold these away in a review, and git counts none of their lines. */
const ATTRIBUTES = "* linguist-generated -diff\nindex.js diff\n.gitattributes diff\n";

const Versions = z.record(z.string(), z.string());

const packageFile = (path: string): Promise<string> => readFile(new URL(`../../${path}`, import.meta.url), "utf8");

/** How the tests start the app. With neither a launcher nor a manifest, it is a static site. */
export interface Start {
  /** The file name of the start script in the app's root. */
  launcher?: string | undefined;
  manifest?: Manifest | undefined;
  /** Where a static site's pages begin. */
  path?: string | undefined;
}

export interface ExportOptions extends Start, Pick<Layout, "folder">, Partial<Omit<Layout, "folder">> {
  checks: NamedCheck[];
  setups: Setups;
  /** The app's folder. It matters only if `folder` lies outside it. */
  root?: string;
  /** The folder of the runtime, if it is not the one that the set-ups' file imports. */
  support?: string;
}

export async function runtimeFiles(support: string, isJoined: boolean): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const [name, source] of Object.entries(runtimeSources(isJoined)))
    files.set(`${support}/${name}`, await packageFile(source));
  return files.set(`${support}/.gitattributes`, ATTRIBUTES);
}

/** Playwright tests that run the checks without Whetstone: each file's path in the folder, to its text. */
export async function exportedTests(options: ExportOptions): Promise<Map<string, string>> {
  const { checks, setups, launcher, manifest, isJoined = false, suffix = ".spec.js", support = SUPPORT } = options;
  const files = new Map<string, string>();
  const yaml = [...checkFiles(checks, setups)];
  for (const [index, [name, text]] of yaml.entries()) if (!checks[index]?.hasFile) files.set(`checks/${name}`, text);

  const { text, functions } = setupsFile(setups);
  if (functions.size > 0) files.set("tests/setups.js", text);
  for (const [index, check] of checks.entries()) {
    // One runtime's `expect` does not know another's pages.
    const code = testFile(support === SUPPORT ? check : withOwnSetup(check, setups), functions, { support, isJoined });
    files.set(`tests/${yaml[index]?.[0].replace(/\.yaml$/, suffix)}`, code);
  }

  for (const [path, source] of Object.entries(isJoined ? {} : OWN_PROJECT)) files.set(path, await packageFile(source));
  for (const [path, code] of await runtimeFiles(support, isJoined)) files.set(path, code);
  files.set(`${support}/index.js`, supportIndex({ ...options, support }));
  // Its opening lines say how to run it as a script, which would not work from here.
  if (manifest && !launcher)
    files.set(`${support}/${OWN_LAUNCHER}`, (await launcherScript(manifest)).replace(/^.*?(?=\/\/ Generated)/s, ""));

  const steps = [...checks.flatMap(({ check }) => check.steps), ...Object.values(setups).flat()];
  const project = isJoined ? { private: true, type: "module" } : await ownPackage(steps, !launcher && !manifest);
  files.set("package.json", `${JSON.stringify(project, null, 2)}\n`);
  files.set("README.md", await readme(isJoined));
  files.set(".gitignore", ".env\nnode_modules\nplaywright-report\ntest-results\n");
  return files;
}

export function withOwnSetup({ check: { use = "", ...check }, ...rest }: NamedCheck, setups: Setups): NamedCheck {
  return { ...rest, check: { ...check, steps: [...(setups[use] ?? []), ...check.steps] } };
}

async function readme(isJoined: boolean): Promise<string> {
  const text = await packageFile("runtime/e2e/README.md");
  return isJoined ? (await packageFile("runtime/e2e/README.joined.md")) + text.slice(text.indexOf("\n| Folder")) : text;
}

const IMPORTED_RUNTIME = {
  imports: 'import { expectOver, testFor } from "./runtime.js";',
  code: 'export { plus } from "./runtime.js";',
};

const COMPILED_RUNTIME = {
  imports: `import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { compileFunction } from "node:vm";`,
  code: `
// Playwright rewrites what a test imports, and some of these functions run in the page from their source text.
const filename = join(here, "runtime.cjs");
const runtime = {};
const load = compileFunction(readFileSync(filename, "utf8"), ["exports", "require", "__filename", "__dirname"], { filename });
load(runtime, createRequire(filename), filename, here);

const { expectOver, testFor } = runtime;
export const { isInstalled, plus } = runtime;`,
};

function supportIndex(options: ExportOptions & { support: string }): string {
  const { root = "/app", folder, support, launcher, manifest, path, isJoined } = options;
  const here = join(root, folder, support);
  const [toRoot, toTests] = [relative(here, root), relative(here, join(root, folder))];
  const source = launcher
    ? join(toRoot, launcher).split("/").map(encodeURIComponent).join("/")
    : manifest && `./${OWN_LAUNCHER}`;
  const project = [
    source ? "launcher" : path && `path: ${stringLiteral(path)}`,
    `root: join(here, ${stringLiteral(toRoot)})`,
    `tests: join(here, ${stringLiteral(toTests)})`,
  ];
  const { imports, code } = isJoined ? COMPILED_RUNTIME : IMPORTED_RUNTIME;
  return `import { join } from "node:path";
import { expect as plainExpect } from "@playwright/test";
${source ? `import * as launcher from ${stringLiteral(source)};\n` : ""}${imports}

const here = import.meta.dirname;
${code}
export const expect = expectOver(plainExpect);
export const test = testFor({ ${project.filter(Boolean).join(", ")} });
`;
}

async function ownPackage(steps: Step[], isStatic: boolean): Promise<object> {
  const versions = Versions.parse(JSON.parse(await packageFile("dist/runtime/versions.json")));
  for (const [name, needsIt] of Object.entries(OPTIONAL_PACKAGES)) if (!steps.some(needsIt)) delete versions[name];
  if (!isStatic) delete versions.sirv;
  return {
    name: "e2e",
    private: true,
    type: "module",
    engines: { node: ">=20.19" },
    scripts: { test: "playwright test" },
    devDependencies: versions,
  };
}
