// What the build bundles, with its packages, as support/runtime.cjs: for tests that a project's own Playwright runs.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { FLAGS, findChromium } from "../../browser/engine/chromium.ts";
import type { Project } from "./apps.ts";
import { testFor as ownTestFor } from "./fixtures.ts";

export { plus } from "./driver.ts";
export { expectOver } from "./subjects.ts";

const TEST_MS = 300_000;

/** Supplies what the tests' own playwright.config.js would, and keeps the project's settings from changing a check. */
export function testFor(project: Project) {
  // The project's BASE_URL is for its own tests, and may lead to data that these must not write to.
  return ownTestFor(project, {}).extend<{ isSupported: undefined }>({
    browser: [
      async ({ playwright: { chromium }, launchOptions: given, channel }, use) => {
        const isFound = given.executablePath || channel || existsSync(chromium.executablePath());
        const executablePath = isFound ? given.executablePath : await findChromium().catch(() => undefined);
        const browser = await chromium.launch({ ...given, executablePath, args: [...(given.args ?? []), ...FLAGS] });
        await use(browser);
        await browser.close();
      },
      { scope: "worker", timeout: TEST_MS },
    ],
    storageState: { cookies: [], origins: [] },
    isSupported: [
      async ({ browserName, isMobile }, use, info) => {
        info.skip(browserName !== "chromium" || isMobile, "was written for Chromium on a desktop");
        if (info.timeout > 0) info.setTimeout(Math.max(info.timeout, TEST_MS));
        await use(undefined);
      },
      { auto: true },
    ],
  });
}

/** Whether the project has a package that is too large to bundle. */
export function isInstalled(name: string): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve(name));
  } catch {
    return false;
  }
}
