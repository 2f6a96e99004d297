// A person's own browser, as opposed to the guarded one that the harness tests apps in.
import { once } from "node:events";
import { expect as expectPage } from "@playwright/test";
import axe from "axe-core";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { findHeadlessChromium } from "../../src/browser/engine/chromium.ts";
import { allowedEnvironment } from "../../src/sandbox/environment.ts";

const PATIENCE_MS = 180_000;
export const shown = expectPage.configure({ timeout: PATIENCE_MS });

/** Gives a function that opens a page. A page's errors fail its test. */
export function viewer() {
  let browser: Browser;
  beforeAll(async () => {
    const args = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"];
    browser = await chromium.launch({
      executablePath: await findHeadlessChromium(),
      args,
      env: allowedEnvironment(process.env),
    });
  });
  afterAll(() => browser.close());
  return async (url, options) => {
    const context = await browser.newContext(options);
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()));
    onTestFinished(async () => {
      await context.close();
      expect(errors).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

/** Starts `whetstone ui` in a world. */
export async function startUi(world, ...args) {
  const server = world.cli(["ui", ...args], { forceKillAfterDelay: false });
  const stop = async () => {
    server.kill();
    return server;
  };
  onTestFinished(stop);
  return { url: String(await once(server.stdout, "data")).trim(), stop };
}

/** At a desk in the light and on a phone in the dark: axe finds nothing serious, and nothing sticks out. */
export async function expectUsable(page) {
  await shown(page.locator(".waiting")).toHaveCount(0);
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(`${axe.source};0`);
  for (const [width, colorScheme] of [
    [375, "dark"],
    [1280, "light"],
  ]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(
      serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
      page.url(),
    ).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth"), page.url()).toBeLessThanOrEqual(width);
  }
}

export const stamp = (page) => page.locator(".masthead .stamp");

/** Keeps the page's next action from its server, until the function that this gives is called. */
export async function holdNextAction(page) {
  let letGo = () => {};
  const released = new Promise((resolve) => (letGo = resolve));
  await page.route("**/actions", (route) => released.then(() => route.continue()), { times: 1 });
  return letGo;
}

export const follow = (page, name) => page.getByRole("link", { name }).first().click();

/** Opens an action's dialog, fills it in, and submits it. */
export async function perform(page, button, fields = {}) {
  await page.getByRole("button", { name: button, exact: true }).click();
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label).fill(value);
  await dialog.locator("[type=submit]").click();
  return dialog;
}
