import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, soloing } from "../../test/support/counter.ts";
import { sandboxedUser } from "../../test/support/sandbox.ts";
import { createWorld, toolResults, writeFiles } from "../../test/support/world.ts";
import { findChromium } from "../browser/engine/chromium.ts";

const MODULES = join(import.meta.dirname, "../../node_modules");

test("a project's Playwright tests run as they are, with the user's own downloads and none of their profiles", async () => {
  const { home, work, run } = sandboxedUser();
  writeFiles(home, {
    ".cache/ms-playwright/firefox-1500/firefox/firefox": "the user's download",
    ".cache/ms-playwright/mcp-chrome-profile/Cookies": "SECRET",
  });
  writeFiles(work, {
    "sum.spec.js": `const { test, expect } = require("@playwright/test");
      test("sum", async ({ page }) => {
        await page.setContent("<script>document.write(20 + 22)</script>");
        await expect(page.locator("body")).toHaveText("42", { useInnerText: true });
      });`,
  });
  symlinkSync(MODULES, join(work, "node_modules"));
  const { code, log } = await run(
    `set -e; cat "$PLAYWRIGHT_BROWSERS_PATH"/firefox-1500/firefox/firefox; grep -Rs SECRET ${home} || true
    node_modules/.bin/playwright install chromium
    node_modules/.bin/playwright test --timeout 90000`,
    { chromium: await findChromium(), access: { browser: true, readable: [MODULES] } },
  );
  expect(log).toMatch(/^the user's download.*1 passed/s);
  expect(log).not.toContain("SECRET");
  expect(code).toBe(0);
});

test("solo mode is told that it has a browser, and can look at its work", async () => {
  const look = "chromium --headless --dump-dom file://$PWD/index.html 2>/dev/null";
  const world = await createWorld([
    soloing(bash(`echo '<script>document.write(6 * 7)</script>' > index.html; ${look}`)),
  ]);
  await world.build({ mode: "solo" });
  const request = world.requestsOf("generator").at(-1);
  expect(JSON.stringify(request.body.system)).toContain("$CHROME_BIN");
  expect(toolResults(request)[0]).toContain("42");
});
