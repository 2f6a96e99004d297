import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import { z } from "zod";
import { checkFiles } from "../checks/files.ts";
import type { Setups } from "../domain/checks/check.ts";
import { isAction, type Step } from "../domain/checks/steps.ts";
import { stringLiteral } from "./codegen/code.ts";
import { type NamedCheck, setupsFile, testFile } from "./codegen/test-files.ts";

export const SUPPORT = "support";

/** What the tests run on: each file's name in its folder, to its path in this package. */
const RUNTIME = {
  "runtime.js": "dist/runtime/runtime.js",
  "query-sqlite.cjs": "runtime/query-sqlite.cjs",
  LICENSE: "LICENSE",
};

/** The other files that are the same for every app, by their paths in the tests' folder. */
const COPIED = {
  // A playwright.config.js that its user has changed is kept, and goes on importing these two.
  "support/browser/chromium.js": "dist/runtime/chromium.js",
  "support/scratch.js": "runtime/e2e/scratch.js",
  "playwright.config.js": "runtime/e2e/playwright.config.js",
  "README.md": "runtime/e2e/README.md",
};

const Versions = z.record(z.string(), z.string());

const packageFile = (path: string): Promise<string> => readFile(new URL(`../../${path}`, import.meta.url), "utf8");

export interface ExportOptions {
  checks: NamedCheck[];
  setups: Setups;
  /** The file name of the start script in the app's root. */
  launcher: string;
  /** Where in the app the files will lie. */
  folder: string;
  /** The folder of the runtime, if it is not the one that the set-ups' file imports. */
  support?: string;
}

export async function runtimeFiles(support: string): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const [name, source] of Object.entries(RUNTIME)) files.set(`${support}/${name}`, await packageFile(source));
  return files;
}

/** A Playwright project that runs the checks without Whetstone: each file's path in the folder, to its text. */
export async function exportedTests({
  checks,
  setups,
  launcher,
  folder,
  support = SUPPORT,
}: ExportOptions): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  const yaml = [...checkFiles(checks, setups)];
  for (const [name, text] of yaml) files.set(`checks/${name}`, text);

  const { text, functions } = setupsFile(setups);
  if (functions.size > 0) files.set("tests/setups.js", text);
  for (const [index, check] of checks.entries()) {
    // One runtime's `expect` does not know another's pages.
    const code = testFile(support === SUPPORT ? check : withOwnSetup(check, setups), functions, support);
    files.set(`tests/${yaml[index]?.[0].replace(/\.yaml$/, "")}.spec.js`, code);
  }

  for (const [path, source] of Object.entries(COPIED)) files.set(path, await packageFile(source));
  for (const [path, code] of await runtimeFiles(support)) files.set(path, code);
  files.set(`${support}/index.js`, supportIndex(folder, support, launcher));

  const steps = [...checks.flatMap(({ check }) => check.steps), ...Object.values(setups).flat()];
  files.set("package.json", await packageJson(steps));
  files.set(".gitignore", "node_modules\nplaywright-report\ntest-results\n");
  return files;
}

export function withOwnSetup({ check: { use = "", ...check }, ...rest }: NamedCheck, setups: Setups): NamedCheck {
  return { ...rest, check: { ...check, steps: [...(setups[use] ?? []), ...check.steps] } };
}

function supportIndex(folder: string, support: string, launcher: string): string {
  const root = posix.relative(posix.join("/", folder, support), "/");
  const tests = posix.relative(posix.join("/", support), "/");
  return `import { join } from "node:path";
import { expect as plainExpect } from "@playwright/test";
import * as launcher from ${stringLiteral(`${root}/${encodeURIComponent(launcher)}`)};
import { expectOver, testFor } from "./runtime.js";

export { plus } from "./runtime.js";
export const expect = expectOver(plainExpect);
export const test = testFor({ launcher, root: join(import.meta.dirname, "${root}"), tests: join(import.meta.dirname, "${tests}") });
`;
}

async function packageJson(steps: Step[]): Promise<string> {
  const versions = Versions.parse(JSON.parse(await packageFile("dist/runtime/versions.json")));
  // These two are large, and each serves one kind of step.
  if (!steps.some((step) => isAction(step) && step.do === "upload" && step.picture)) delete versions.sharp;
  if (!steps.some((step) => !isAction(step) && step.expect === "sql")) delete versions["node-sqlite3-wasm"];
  const manifest = {
    name: "e2e",
    private: true,
    type: "module",
    engines: { node: ">=20.19" },
    scripts: { test: "playwright test" },
    devDependencies: versions,
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}
