import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import { StepFailure } from "../../browser/failure.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { CALM } from "../../browser/settle.ts";
import { evaluateOn } from "../../browser/targets/evaluate.ts";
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

/** Scrolls to an element and waits for it to stop. False for one that goes on moving, as it would for a person. */
function approach(element: Locator): Promise<boolean> {
  return evaluateOn(element, async (node) => {
    const scroll = (): void => Reflect.get(node, "scrollIntoViewIfNeeded").call(node, true);
    const place = (): string => JSON.stringify(node.getBoundingClientRect());
    const isEndless = ({ playState, effect }: Animation): boolean =>
      playState === "running" &&
      effect?.getComputedTiming().endTime === Infinity &&
      Boolean((effect as KeyframeEffect).target?.contains(node));
    scroll();
    if (!window.__whetstone) return true;
    if (document.getAnimations().some(isEndless)) return false;
    for (let [frames, still, last] = [0, 0, place()]; frames < 60; frames++) {
      await window.__whetstone.timers.nextFrame();
      still = place() === last ? still + 1 : 0;
      last = place();
      if (still < 2) continue;
      scroll();
      if (place() === last) return frames < 30;
    }
    return false;
  });
}

/** Where a point of an element is on the screen, after scrolling it there. */
export async function reach(element: Locator, at?: Point): Promise<Spot> {
  await approach(element);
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

type Drag = Extract<Action, { do: "drag" }>;

/** How long a hand rests before it moves. Up to `brief`, a timer set by the press is one that starts a drag. */
const HOLD_MS = { usual: 300, brief: 400, longest: 2000 };

/**
 * Many lists lift a row only once it has been held. But a long hold may open a menu instead, so that is tried
 * only where a drag without one has changed nothing.
 */
export async function drag(session: BrowserSession, step: Drag): Promise<void> {
  const element = await awaitTarget(session, step.target);
  const node = await element.elementHandle();
  const state = async (): Promise<string | undefined> =>
    node
      ?.evaluate((it) => {
        if (!it.isConnected || it.matches("canvas")) return undefined;
        const { x, y, width, height } = it.getBoundingClientRect();
        return [x, y, width, height, document.querySelectorAll("*").length, document.body.textContent].join();
      })
      .catch(() => undefined);
  const start = await reach(element, step.at);
  const before = await state();
  let longMs = 0;
  await dragFrom(session, element, start, step, async () => {
    await session.settle({ timersMs: 0, hurried: true });
    const delays = (await node?.evaluate(() => window.__whetstone?.timers.pressDelays())) ?? [];
    const wanted = Math.max(0, ...delays.filter((delay) => delay <= HOLD_MS.longest));
    const brief = Math.max(0, ...delays.filter((delay) => delay <= HOLD_MS.brief));
    if (wanted > HOLD_MS.brief) longMs = wanted;
    await hold(session, brief || (longMs ? 0 : HOLD_MS.usual));
  });
  if (longMs === 0 || before === undefined) return;
  await session.settle(CALM.step);
  if ((await state()) === before) await dragFrom(session, element, start, step, () => hold(session, longMs));
}

async function hold(session: BrowserSession, ms: number): Promise<void> {
  if (ms === 0) return;
  await sleep(ms);
  await session.settle({ timersMs: 0 });
}

async function dragFrom(
  session: BrowserSession,
  element: Locator,
  start: Spot,
  step: Drag,
  rest: () => Promise<void>,
): Promise<void> {
  const page = element.page();
  const origin = await boxOf(element);
  await pressed(page, start, step.keys, async () => {
    await rest();
    let end = step.toAt ? spotIn(origin, step.toAt) : start;
    if (step.to) {
      // A drop zone may appear only once the drag has begun.
      await page.mouse.move(start.x + 6, start.y + 6, { steps: 2 });
      end = await reach(await awaitTarget(session, step.to, { orUnseen: true }), step.toAt);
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
  const spot = await element.evaluateAll(async ([node]) => {
    const timers = window.__whetstone?.timers;
    await timers?.endMotion();
    if (!node || window !== top || !timers?.isStill(node) || node.closest(":disabled, [aria-disabled=true], label"))
      return undefined;
    const { left, top: y, width, height } = node.getBoundingClientRect();
    const middle = { x: left + width / 2, y: y + height / 2 };
    return node.contains(document.elementFromPoint(middle.x, middle.y)) ? middle : undefined;
  });
  const { modifiers = [], ...press } = options;
  if (spot && modifiers.length === 0) return element.page().mouse.click(spot.x, spot.y, press);
  return (await approach(element)) ? element.click(options) : clickMoving(element, options);
}

/** Playwright would wait for ever for it to stop. A hand follows it, which holding its animations stands for. */
async function clickMoving(element: Locator, options: ClickOptions): Promise<void> {
  const resume = await element.evaluateHandle((node) => {
    const around = (node.getRootNode() as Document).getAnimations().filter(({ playState, effect }) => {
      return playState === "running" && (effect as KeyframeEffect | null)?.target?.contains(node);
    });
    const rates = around.map(({ playbackRate }) => playbackRate);
    for (const animation of around) animation.playbackRate = 0;
    return (): void => {
      for (const [index, animation] of around.entries()) animation.playbackRate = rates[index] ?? 1;
    };
  });
  try {
    const isFree = await element.evaluate((node) => {
      const { x, y, width, height } = node.getBoundingClientRect();
      const top = (node.getRootNode() as Document).elementFromPoint(x + width / 2, y + height / 2);
      return node.contains(top) && !node.closest(":disabled, [aria-disabled=true]");
    });
    await element.click({ ...options, force: isFree });
  } finally {
    await resume.evaluate((call) => call()).catch(() => {}); // The click may have left the page.
  }
}
