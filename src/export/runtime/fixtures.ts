import { randomInt } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { test as plainTest } from "@playwright/test";
import type { Browser } from "../../browser/engine/chromium.ts";
import { guardedContext, guardNavigation } from "../../browser/engine/context.ts";
import { originsOf } from "../../browser/engine/origins.ts";
import { BrowserSession } from "../../browser/session.ts";
import type { Step } from "../../domain/checks/steps.ts";
import type { App } from "../../domain/ports/app.ts";
import { remove } from "../../workspace/files.ts";
import { appAt, disposableApp, type Project, type TestedApp } from "./apps.ts";
import { driverOn } from "./driver.ts";
import { PortLock } from "./fixed-ports.ts";
import { appFor, type Driver, pageFor } from "./subjects.ts";

export interface PerTest {
  instance: App;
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
export function testFor(project: Project, { BASE_URL, E2E_SCRATCH }: NodeJS.ProcessEnv = process.env) {
  const lock = new PortLock();
  return plainTest.extend<PerTest, { tested: TestedApp; guarded: Browser }>({
    tested: [
      // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
      async ({}, use, { parallelIndex }) => {
        if (BASE_URL) return use({ app: appAt(BASE_URL, project.launcher?.manifest), halt: async () => {} });
        // The run's own folder outlives a worker, so the one that follows a failed test need not install again.
        const scratch = E2E_SCRATCH ?? mkdtempSync(join(tmpdir(), "e2e-"));
        try {
          const tested = await disposableApp(
            project,
            join(scratch, String(parallelIndex), basename(project.root)),
            lock,
          );
          await use(tested);
          await tested.app.stop();
        } finally {
          if (!E2E_SCRATCH) await remove(scratch);
        }
      },
      { scope: "worker", timeout: INSTALL_MS },
    ],
    // It is apart from the driver, so that the wait for a turn does not count against a test's time.
    instance: [
      async ({ tested }, use) => {
        if (!BASE_URL) await lock.acquire();
        await use(tested.app);
        if (lock.hasFixedPort !== false) await tested.halt();
        lock.release();
      },
      { timeout: 0 },
    ],
    guarded: [
      async ({ browser, tested }, use) => {
        // A service with a fixed port changes its address as it starts.
        const origins = (): URL[] => originsOf(tested.app);
        await guardNavigation(browser, origins);
        await use({
          allowOrigins: [],
          openContext: (_, options = {}) => guardedContext(browser, { origins: origins(), readOnly: false }, options),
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
