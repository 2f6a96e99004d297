import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { Manifest } from "../../src/domain/settings/manifest.ts";
import { exportedTests } from "../../src/export/export.ts";
import { writeLauncher } from "../../src/workspace/launcher.ts";
import { writeFiles } from "./world.ts";

const INSTALLED = join(import.meta.dirname, "../../node_modules");

/** Adds the launcher and the tests to the app in `root`, as a run does at its end. */
export async function deliver(root, checks, setups = {}) {
  const manifest = Manifest.parse(parse(readFileSync(join(root, "whetstone-app.yaml"), "utf8")));
  const launcher = await writeLauncher(root, manifest);
  const named = checks.map((check) => ({ name: check.title, check }));
  const folder = join(root, "e2e");
  writeFiles(folder, Object.fromEntries(await exportedTests({ checks: named, setups, launcher, folder: "e2e" })));
  linkPackages(folder, folder);
  return folder;
}

/** Stands in for `npm install`: only what the tests' package.json lists can be imported from `into`. */
export function linkPackages(folder, into) {
  for (const name of Object.keys(JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).devDependencies)) {
    const link = join(into, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(INSTALLED, name), link);
  }
}

/** Runs the real `playwright test`, and gives each test's result. `packages` is where they were linked. */
export async function playwrightTest(folder, { home, env = {}, flags = [], packages = folder }) {
  const cli = join(packages, "node_modules/@playwright/test/cli.js");
  const { stdout, stderr } = await execa(process.execPath, [cli, "test", "--reporter=json", ...flags], {
    cwd: folder,
    reject: false,
    extendEnv: false,
    env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, ...env },
  });
  if (!stdout.startsWith("{")) throw new Error(stdout + stderr);
  const { suites, errors } = JSON.parse(stdout);
  if (errors.length > 0) throw new Error(errors[0].message);
  return suites
    .flatMap(({ specs }) => specs)
    .flatMap(({ title, tests }) =>
      tests.map(({ projectName, expectedStatus, annotations, results: [{ status, error }] }) => ({
        title,
        project: projectName,
        status,
        error,
        expectedStatus,
        annotations,
      })),
    );
}
