import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";

const INSTALLED = join(import.meta.dirname, "../../node_modules");

export const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;
export const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1)} KB`;
export const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function assertPassed(results) {
  const wrong = results.find(({ status }) => status !== "passed");
  if (wrong) throw new Error(`A check was ${wrong.status}: ${wrong.problem?.message}`);
}

/** Writes a project of plain Playwright tests on default settings. The result runs it, and gives each test's time. */
export function plainPlaywright(folder, { executablePath, baseURL, workers, tests }) {
  mkdirSync(folder, { recursive: true });
  symlinkSync(INSTALLED, join(folder, "node_modules"));
  const config = { workers, fullyParallel: true, use: { baseURL, launchOptions: { executablePath } } };
  writeFileSync(join(folder, "playwright.config.mjs"), `export default ${JSON.stringify(config)};`);
  const bodies = tests.map((body, index) => `test("${index}", async ({ page }) => {\n${body}\n});`);
  writeFileSync(
    join(folder, "plain.spec.mjs"),
    `import { expect, test } from "@playwright/test";\n${bodies.join("\n")}`,
  );
  return async () => {
    const cli = join(INSTALLED, "@playwright/test/cli.js");
    const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder };
    const { stdout } = await execa(process.execPath, [cli, "test", "--reporter=json"], {
      cwd: folder,
      env,
      extendEnv: false,
    });
    return JSON.parse(stdout).suites[0].specs.map(({ tests: [{ results }] }) => results[0].duration);
  };
}
