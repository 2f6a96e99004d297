import { randomInt } from "node:crypto";
import { basename, join } from "node:path";
import { test as plainTest } from "@playwright/test";
import type { Browser } from "../../browser/engine/chromium.ts";
import { guardedContext, guardNavigation } from "../../browser/engine/context.ts";
import { originsOf } from "../../browser/engine/origins.ts";
import { BrowserSession } from "../../browser/session.ts";
import type { Step } from "../../domain/checks/steps.ts";
import type { App } from "../../domain/ports/app.ts";
import { appAt, disposableApp, type Project } from "./apps.ts";
import { driverOn } from "./driver.ts";
import { appFor, type Driver, pageFor } from "./subjects.ts";

interface PerTest {
  driver: Driver;
  page: object;
  app: object;
}

const INSTALL_MS = 20 * 60_000;

/** A step's line in Playwright's report and trace. */
function titleOf(step: Step): string {
  return Object.entries(step)
    .map(([field, value]) =>
      field === "do" ? value : `${field} ${typeof value === "string" ? value : JSON.stringify(value)}`,
    )
    .join(", ")
    .slice(0, 200);
}

/** Playwright's `test`, where each test gets the app on fresh data and a browser that has never seen it. */
export function testFor(project: Project) {
  const { BASE_URL, E2E_SCRATCH = "" } = process.env;
  return plainTest.extend<PerTest, { instance: App; guarded: Browser }>({
    instance: [
      // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
      async ({}, use, { parallelIndex }) => {
        if (!BASE_URL && !E2E_SCRATCH) throw new Error("Run the tests with their own playwright.config.js.");
        const app = BASE_URL
          ? appAt(BASE_URL, project.launcher.manifest)
          : await disposableApp(project, join(E2E_SCRATCH, String(parallelIndex), basename(project.root)));
        await use(app);
        await app.stop();
      },
      { scope: "worker", timeout: INSTALL_MS },
    ],
    guarded: [
      async ({ browser, instance }, use) => {
        const origins = originsOf(instance);
        await guardNavigation(browser, () => origins);
        await use({
          allowOrigins: [],
          openContext: (_, options = {}) => guardedContext(browser, { origins, readOnly: false }, options),
          close: () => browser.close(),
        });
      },
      { scope: "worker" },
    ],
    async driver({ instance, guarded }, use, info) {
      await instance.reset();
      // On data that stays, the same "random" ids would be drawn twice.
      const session = new BrowserSession(guarded, instance, BASE_URL ? { seed: randomInt(2, 1e6) } : {});
      const driver = driverOn(session);
      await use({ ...driver, run: (step, before) => plainTest.step(titleOf(step), () => driver.run(step, before)) });
      if (info.status !== info.expectedStatus) {
        const picture = await session.current?.screenshot({ timeout: 5000 }).catch(() => undefined);
        if (picture) await info.attach("page", { body: picture, contentType: "image/png" });
        if (instance.logs()) await info.attach("app log", { body: instance.logs(), contentType: "text/plain" });
      }
      await session.close();
    },
    page: ({ driver }, use) => use(pageFor(driver) as never),
    app: ({ driver }, use) => use(appFor(driver)),
  });
}
