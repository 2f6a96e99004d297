import { setTimeout as sleep } from "node:timers/promises";
import ms, { type StringValue } from "ms";
import type { Locator, Page } from "playwright-core";
import { VIEWPORT } from "../../browser/engine/context.ts";
import { quote, StepFailure } from "../../browser/failure.ts";
import { patiently } from "../../browser/patience.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { CALM } from "../../browser/settle.ts";
import { awaitTarget } from "../../browser/targets/locate.ts";
import type { Action } from "../../domain/checks/steps.ts";
import { callApi, restart } from "./api-and-sql.ts";
import { openDownload } from "./downloads.ts";
import { fill, select } from "./fields.ts";
import { focusOn, isForeignKey, typeText } from "./keyboard.ts";
import { followMail } from "./mail.ts";
import { type ClickOptions, clickOn, drag, draw, holding, reach } from "./pointer.ts";
import { capture } from "./readings.ts";
import { seedStorage } from "./storage.ts";
import { explainTimeout } from "./timeouts.ts";
import { setTouchScreen, touch } from "./touch.ts";
import { upload } from "./uploads.ts";

type Performers = {
  [Name in Action["do"]]: (session: BrowserSession, step: Extract<Action, { do: Name }>) => Promise<unknown>;
};

const KEY_NAMES = [
  "Enter",
  "Escape",
  "Tab",
  "Space",
  "Backspace",
  "Delete",
  "Home",
  "End",
  "PageUp",
  "PageDown",
].concat("Shift", "Control", "Alt", "Meta", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown");
const KEY_ALIASES: Record<string, string> = {
  ctrl: "Control",
  cmd: "Meta",
  esc: "Escape",
  del: "Delete",
  return: "Enter",
};

const performers: Performers = {
  async goto(session, { path }) {
    await session.settle(CALM.leaving);
    await session.goto(path);
  },
  async reload(session) {
    await session.settle(CALM.leaving);
    await session.load(await session.page(), (page, options) => page.reload(options));
  },
  async back(session) {
    await session.settle(CALM.leaving);
    await session.load(await session.page(), (page, options) => page.goBack(options));
  },

  async click(session, { target, at, double, button = "left", keys = [], try: mayBeDisabled }) {
    const element = await awaitTarget(session, target);
    const options = { button, clickCount: double ? 2 : 1 };
    const mayHaveLabel = /checkbox|radio|switch|label=/.test(target);
    const isDisabled = mayBeDisabled && (await isOutOfUse(element));
    if (!at && !isDisabled) return (mayHaveLabel ? clickFace : clickOn)(element, { ...options, modifiers: keys });
    // A point is clicked whatever lies on top there: editors stack their canvases.
    const { x, y } = await reach(element, at);
    await holding(element.page(), keys, () => element.page().mouse.click(x, y, options));
  },
  async hover(session, { target, at }) {
    const element = await awaitTarget(session, target);
    const { x, y } = await reach(element, at);
    await element.page().mouse.move(x, y);
  },
  tap: touch,
  swipe: touch,
  drag,
  draw,
  async scroll(session, { target, by }) {
    const page = await session.page();
    const { width, height } = page.viewportSize() ?? VIEWPORT;
    const { x, y } = target
      ? await reach(await awaitTarget(session, target, { orUnseen: true }))
      : { x: width / 2, y: height / 2 };
    if (!by) return;
    await page.mouse.move(x, y);
    await page.mouse.wheel(...by);
  },

  fill,
  type: async (session, { target, value }) => typeText(await focus(session, target, true), value),
  select,
  async tick(session, { target, checked = true }) {
    const element = await awaitTarget(session, target, { orHidden: true });
    if ((await element.isChecked()) !== checked) await clickFace(element);
  },
  upload,
  open: openDownload,
  async press(session, { target, key, times = 1 }) {
    const page = await focus(session, target);
    if (isForeignKey(key)) return typeText(page, key.repeat(times));
    for (let count = 0; count < times; count++) await page.keyboard.press(keysOf(key).join("+"));
  },
  async hold(session, { target, key, ms: duration = 500 }) {
    const page = await focus(session, target);
    await holding(page, keysOf(key), async () => {
      await sleep(duration);
      // On a busy machine, a game may not have had a frame yet.
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    });
  },

  // Its answer is armed ahead of time: see `perform`.
  dialog: async () => {},
  async resize(session, { width, height = VIEWPORT.height, print, touch: hasTouch }) {
    if (hasTouch !== undefined) {
      await session.settle(CALM.leaving);
      const page = await session.page();
      await setTouchScreen(page, hasTouch);
      // Many apps ask only once whether there is a touch screen.
      await session.load(page, (_, options) => page.reload(options));
    }
    const page = await session.page();
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ media: print ? "print" : "screen" });
  },
  async tab(session, { name, path }) {
    await session.settle(CALM.proof);
    if (name === "popup") await awaitPopup(session);
    await session.switchTab(name);
    await (path === undefined ? session.page() : session.goto(path));
  },
  async user(session, { name, path, locale }) {
    await session.settle(CALM.proof);
    session.switchUser(name, locale);
    await (path === undefined ? session.page() : session.goto(path));
  },
  microphone: (session, { hz, base64 }) => session.feedMicrophone({ hz, base64 }),
  async clock(session, { advance }) {
    const duration = /^\d.*[a-z]$/i.test(advance) ? ms(advance as StringValue) : undefined;
    if (!duration) throw new StepFailure("check", `${quote(advance)} is not a time like 90s, 25m, 3h or 2d.`);
    await session.advanceClock(duration);
  },
  wait: (_, step) => sleep(step.ms),
  capture,
  api: callApi,
  mail: followMail,
  restart,
  async offline(session, { on = true }) {
    await session.page();
    if (on) await session.settle(CALM.proof);
    await (await session.context()).setOffline(on);
  },
  storage: seedStorage,
  intercept: async (session, step) => session.interceptions.set(await session.context(), step),
  async model({ app }, { replies }) {
    if (!app.scriptModel)
      throw new StepFailure("check", "Only an app that runs from a manifest has a model to script.");
    app.scriptModel(replies);
  },
};

export async function act(session: BrowserSession, step: Action): Promise<unknown> {
  // A click lands on a disabled control all the same, which shows whether it is only disabled in looks.
  if ("try" in step && step.try && step.do !== "click") {
    if (await isOutOfUse(await awaitTarget(session, step.target, { orHidden: step.do === "tick" }))) return;
  }
  const perform = performers[step.do] as (session: BrowserSession, step: Action) => Promise<unknown>;
  return perform(session, step).catch((error) => Promise.reject(explainTimeout(error, step)));
}

async function isOutOfUse(element: Locator): Promise<boolean> {
  const isLocked = (node: Element): boolean =>
    node.matches("[readonly], [aria-readonly=true], [inert], [inert] *") ||
    getComputedStyle(node).pointerEvents === "none";
  return (await element.isDisabled()) || element.evaluate(isLocked);
}

function keysOf(chord: string): string[] {
  const keys = chord.split(/(?<=.)\+(?=.)/).map((key) => {
    const lower = key.trim().toLowerCase();
    const name = KEY_NAMES.find((known) => [lower, `arrow${lower}`].includes(known.toLowerCase()));
    return name ?? (Object.hasOwn(KEY_ALIASES, lower) ? KEY_ALIASES[lower] : undefined) ?? (key.trim() || key);
  });
  // People write Ctrl+Z for the key that gives "z".
  const isShortcut = keys.length > 1 && !keys.includes("Shift");
  return keys.map((key) => (isShortcut && key.length === 1 ? key.toLowerCase() : key));
}

async function focus(session: BrowserSession, target?: string, isTyping = false): Promise<Page> {
  if (target) await focusOn(await awaitTarget(session, target, { orUnseen: !isTyping }), isTyping);
  return session.page();
}

/** A styled checkbox hides its input, or covers it with part of its label. A person clicks what shows. */
async function clickFace(element: Locator, options: ClickOptions = {}): Promise<void> {
  const state = await element.evaluateAll(([node]) => {
    const label = node instanceof HTMLInputElement ? node.labels?.[0] : undefined;
    if (!node || !label?.checkVisibility() || node.matches(":disabled")) return "plain";
    label.scrollIntoView({ block: "nearest", behavior: "instant" });
    const { x, y, width, height, right } = node.getBoundingClientRect();
    if (width <= 2 || height <= 2 || right < 0 || getComputedStyle(node).visibility === "hidden") return "hidden";
    const top = document.elementFromPoint(x + width / 2, y + height / 2);
    return top !== node && label.contains(top) ? "covered" : "plain";
  });
  if (state === "plain") return clickOn(element, options);
  if (state === "covered") return element.click({ ...options, force: true });
  await (await element.evaluateHandle((node: HTMLInputElement) => node.labels?.[0] ?? node)).click(options);
}

function awaitPopup(session: BrowserSession): Promise<void> {
  return patiently(session, async () => {
    await session.switchTab("popup");
    if (session.current) return;
    await session.switchTab("main");
    throw new StepFailure("expectation", "The app opened no new tab.");
  });
}
