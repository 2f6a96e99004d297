import { posix } from "node:path";
import { checkFiles } from "../checks/files.ts";
import type { Setups } from "../domain/checks/check.ts";
import { isAction, type Step } from "../domain/checks/steps.ts";
import { stringLiteral } from "./codegen/code.ts";
import { type NamedCheck, setupsFile, testFile } from "./codegen/test-files.ts";
import { packageFile, supportModules, versionsOf } from "./support-files.ts";

export interface ExportOptions {
  checks: NamedCheck[];
  setups: Setups;
  /** The file name of the start script in the app's root. */
  launcher: string;
  /** Where in the app the files will lie. */
  folder: string;
}

/** A Playwright project that runs the checks without Whetstone: each file's path in the folder, to its text. */
export async function exportedTests({ checks, setups, launcher, folder }: ExportOptions): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  const yaml = [...checkFiles(checks, setups)];
  for (const [name, text] of yaml) files.set(`checks/${name}`, text);

  const { text, functions } = setupsFile(setups);
  if (functions.size > 0) files.set("tests/setups.js", text);
  for (const [index, check] of checks.entries()) {
    files.set(`tests/${yaml[index]?.[0].replace(/\.yaml$/, "")}.spec.js`, testFile(check, functions));
  }

  const { modules, packages } = await supportModules();
  for (const [path, code] of modules) files.set(`support/${path}`, code);
  files.set("support/query-sqlite.cjs", await packageFile("runtime/query-sqlite.cjs"));
  files.set("support/scratch.js", await packageFile("runtime/e2e/scratch.js"));
  files.set("support/LICENSE", await packageFile("LICENSE"));
  files.set("support/index.js", supportIndex(posix.relative(posix.join("/", folder, "support"), "/"), launcher));

  const steps = [...checks.flatMap(({ check }) => check.steps), ...Object.values(setups).flat()];
  files.set("package.json", await packageJson(packages, steps));
  files.set("playwright.config.js", await packageFile("runtime/e2e/playwright.config.js"));
  files.set("README.md", await packageFile("runtime/e2e/README.md"));
  files.set(".gitignore", "node_modules\nplaywright-report\ntest-results\n");
  return files;
}

function supportIndex(root: string, launcher: string): string {
  return `import { join } from "node:path";
import { expect as plainExpect } from "@playwright/test";
import * as launcher from ${stringLiteral(`${root}/${encodeURIComponent(launcher)}`)};
import { testFor } from "./export/runtime/fixtures.js";
import { expectOver } from "./export/runtime/subjects.js";

export { plus } from "./export/runtime/driver.js";
export const expect = expectOver(plainExpect);
export const test = testFor({ launcher, root: join(import.meta.dirname, "${root}"), tests: join(import.meta.dirname, "..") });
`;
}

async function packageJson(imported: Set<string>, steps: Step[]): Promise<string> {
  // These two are large, and each serves one kind of step.
  const packages = [
    ...[...imported].filter((name) => name !== "sharp"),
    ...(steps.some((step) => isAction(step) && step.do === "upload" && step.picture) ? ["sharp"] : []),
    ...(steps.some((step) => !isAction(step) && step.expect === "sql") ? ["node-sqlite3-wasm"] : []),
  ];
  const manifest = {
    name: "e2e",
    private: true,
    type: "module",
    engines: { node: ">=20.19" },
    scripts: { test: "playwright test" },
    devDependencies: await versionsOf(packages),
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}
