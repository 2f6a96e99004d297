import type { Page } from "playwright-core";
import type { Browser } from "../browser/engine/chromium.ts";
import { VIEWPORT } from "../browser/engine/context.ts";
import { LATE, within } from "../browser/failure.ts";
import { BrowserSession } from "../browser/session.ts";
import { CALM } from "../browser/settle.ts";
import { type Picture, screenshot, wholePage } from "../checks/tool/pictures.ts";
import type { App } from "../domain/ports/app.ts";
import { messageOf } from "../domain/util/errors.ts";
import { oneLine } from "../domain/util/text.ts";
import { addAxeTo } from "./axe.ts";
import { measureOverflow } from "./injected/look.ts";

const SCREENS = { desktop: VIEWPORT, phone: { width: 375, height: 740 } };
const MOST_SCREENFULS = 15;
const MOST_EXAMPLES = 5;
const LONGEST_MS = 90_000;

export interface FrontPage {
  pictures: Picture[];
  /** Contrast, overflow and console errors, a line each. */
  measurements: string[];
}

/** Photographs and measures an app's front page at desktop and phone width. */
export async function captureFrontPage(browser: Browser, app: App): Promise<FrontPage> {
  const portrait: FrontPage = { pictures: [], measurements: [] };
  const errors = new Set<string>();
  for (const [screen, size] of Object.entries(SCREENS)) {
    const session = new BrowserSession(browser, app);
    try {
      if ((await within(LONGEST_MS, sitFor(session, screen, size, portrait))) === LATE)
        throw new Error("the page hangs");
    } catch (error) {
      portrait.measurements.push(`At ${screen} width it could not be measured: ${oneLine(messageOf(error), 200)}`);
    } finally {
      for (const error of session.pageLog.errors) errors.add(oneLine(error, 200));
      await session.close();
    }
  }
  portrait.measurements.push(`Console errors: ${[...errors].slice(0, MOST_EXAMPLES).join("; ") || "none"}.`);
  return portrait;
}

async function sitFor(
  session: BrowserSession,
  screen: string,
  size: typeof VIEWPORT,
  { pictures, measurements }: FrontPage,
): Promise<void> {
  const page = await session.page();
  await page.setViewportSize(size);
  await session.goto("/");
  await session.settle(CALM.look);
  if (screen === "desktop")
    pictures.push(captioned(await screenshot(page, session.mask), "the first screen at desktop width"));
  // Much of a page shows itself only once it has been scrolled to.
  const height = await page.evaluate(() => document.documentElement.scrollHeight);
  for (let top = size.height; top < Math.min(height, MOST_SCREENFULS * size.height); top += size.height * 0.8) {
    await page.evaluate((y) => scrollTo({ top: y, behavior: "instant" }), top);
    await session.settle(CALM.step);
  }
  await page.evaluate(() => scrollTo({ top: 0, behavior: "instant" }));
  await session.settle(CALM.look);
  pictures.push(captioned(await wholePage(page, session.mask), `the whole page at ${screen} width`));

  const { pixels, culprit } = await page.evaluate(measureOverflow);
  measurements.push(`Overflow at ${size.width} px: ${pixels > 2 ? `${pixels} px sideways, from ${culprit}` : "none"}.`);
  measurements.push(`Contrast at ${size.width} px: ${await contrastOn(page)}.`);
}

/** Or the critic would mark the design down for the box. A caption is also a file's name. */
function captioned(picture: Picture, caption: string): Picture {
  return {
    ...picture,
    caption: caption + (picture.isCovered ? " with a grey box from the harness over each secret" : ""),
  };
}

async function contrastOn(page: Page): Promise<string> {
  await addAxeTo(page);
  const { low, unknown } = await page.evaluate(async () => {
    const results = await window.axe?.run(document, {
      runOnly: ["color-contrast"],
      iframes: false,
      preload: false,
      elementRef: true,
    });
    const nodes = results?.violations[0]?.nodes ?? [];
    return {
      low: nodes.map(
        ({ element, any }) => `"${element?.textContent?.trim().slice(0, 30)}" ${any[0]?.data?.contrastRatio}:1`,
      ),
      unknown: results?.incomplete[0]?.nodes.length ?? 0,
    };
  });
  const found =
    low.length > 0
      ? `${low.length} below WCAG AA (${low.slice(0, MOST_EXAMPLES).join(", ")})`
      : "no text below WCAG AA";
  return unknown > 0 ? `${found}; ${unknown} could not be measured, so judge those by eye` : found;
}
