import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandboxedUser } from "../../test/support/sandbox.ts";
import { writeFiles } from "../../test/support/world.ts";
import { findChromium } from "../browser/engine/chromium.ts";

const MODULES = join(import.meta.dirname, "../../node_modules");

test("a project's Playwright tests run as they are, and Chromium takes a picture from the shell", async () => {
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
    node_modules/.bin/playwright test --timeout 90000
    "$CHROME_BIN" --headless --screenshot=page.png data:text/html,hello 2>/dev/null`,
    { chromium: await findChromium(), access: { browser: true, readable: [MODULES] } },
  );
  expect(log).toMatch(/^the user's download.*1 passed/s);
  expect(log).not.toContain("SECRET");
  expect([code, readFileSync(join(work, "page.png")).toString("latin1", 1, 4)]).toEqual([0, "PNG"]);
});
