import type { Locator, Page } from "playwright-core";
import { StepFailure } from "../../browser/failure.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { awaitTarget } from "../../browser/targets/locate.ts";
import type { Action, Point } from "../../domain/checks/steps.ts";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}
type Spot = { x: number; y: number };

export const pixelsOf = (offset: Point[0], whole: number): number =>
  typeof offset === "number" ? offset : Math.min(whole - 1, (Number.parseFloat(offset) * whole) / 100);

export async function boxOf(element: Locator): Promise<Box> {
  const box = await element.boundingBox();
  if (!box) throw new StepFailure("target", "The target is no longer visible.");
  return box;
}

function spotIn(box: Box, [x, y]: Point = ["50%", "50%"]): Spot {
  return { x: box.x + pixelsOf(x, box.width), y: box.y + pixelsOf(y, box.height) };
}

/** Where a point of an element is on the screen, after scrolling it there. */
export async function reach(element: Locator, at?: Point): Promise<Spot> {
  await element.scrollIntoViewIfNeeded();
  const spot = spotIn(await boxOf(element), at);
  const { width = 0, height = 0 } = element.page().viewportSize() ?? {};
  const beyond = (place: number, size: number): number => (place < 0 || place >= size ? place - size / 2 : 0);
  const by = { left: beyond(spot.x, width), top: beyond(spot.y, height) };
  if (by.left === 0 && by.top === 0) return spot;
  await element.evaluate((node, wanted) => {
    let { left, top } = wanted;
    for (let parent = node.parentElement; parent; parent = parent.parentElement) {
      const [x, y] = [parent.scrollLeft, parent.scrollTop];
      parent.scrollBy({ left, top, behavior: "instant" });
      left -= parent.scrollLeft - x;
      top -= parent.scrollTop - y;
    }
  }, by);
  return spotIn(await boxOf(element), at);
}

export async function holding(page: Page, keys: readonly string[] = [], work: () => Promise<unknown>): Promise<void> {
  for (const key of keys) await page.keyboard.down(key);
  try {
    await work();
  } finally {
    for (const key of keys.toReversed()) await page.keyboard.up(key);
  }
}

/** Moves as a hand does, through points between: drag libraries and drawing tools ignore a single jump. */
async function glide(page: Page, from: Spot, to: Spot, most: number): Promise<void> {
  const steps = Math.max(2, Math.min(most, Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 5)));
  await page.mouse.move(to.x, to.y, { steps });
}

async function pressed(page: Page, start: Spot, keys: string[] | undefined, move: () => Promise<void>): Promise<void> {
  await page.mouse.move(start.x, start.y);
  await holding(page, keys, async () => {
    await page.mouse.down();
    await move().finally(() => page.mouse.up());
  });
}

export async function drag(session: BrowserSession, step: Extract<Action, { do: "drag" }>): Promise<void> {
  const element = await awaitTarget(session, step.target);
  const page = element.page();
  const start = await reach(element, step.at);
  const origin = await boxOf(element);
  await pressed(page, start, step.keys, async () => {
    let end = step.toAt ? spotIn(origin, step.toAt) : start;
    if (step.to) {
      // A drop zone may appear only once the drag has begun.
      await page.mouse.move(start.x + 6, start.y + 6, { steps: 2 });
      end = await reach(await awaitTarget(session, step.to), step.toAt);
    }
    const [right = 0, down = 0] = step.by ?? [];
    end = { x: end.x + right, y: end.y + down };
    await glide(page, start, end, 12);
    await page.mouse.move(end.x, end.y);
  });
}

export async function draw(session: BrowserSession, step: Extract<Action, { do: "draw" }>): Promise<void> {
  const element = await awaitTarget(session, step.target);
  let from = await reach(element, step.points[0]);
  const box = await boxOf(element);
  await pressed(element.page(), from, step.keys, async () => {
    for (const to of step.points.slice(1).map((point) => spotIn(box, point))) {
      await glide(element.page(), from, to, 12);
      from = to;
    }
  });
}

export type ClickOptions = Pick<NonNullable<Parameters<Locator["click"]>[0]>, "button" | "clickCount" | "modifiers">;

/** Playwright watches an element for two frames before each click. On a page where nothing moves, that is not needed. */
export async function clickOn(element: Locator, options: ClickOptions = {}): Promise<void> {
  const spot = await element.evaluateAll(([node]) => {
    const isStill = window === top && window.__whetstone?.timers.isStill();
    if (!node || !isStill || node.closest(":disabled, [aria-disabled=true], label")) return undefined;
    const { left, top: y, width, height } = node.getBoundingClientRect();
    const middle = { x: left + width / 2, y: y + height / 2 };
    return node.contains(document.elementFromPoint(middle.x, middle.y)) ? middle : undefined;
  });
  const { modifiers = [], ...press } = options;
  await (spot && modifiers.length === 0 ? element.page().mouse.click(spot.x, spot.y, press) : element.click(options));
}
