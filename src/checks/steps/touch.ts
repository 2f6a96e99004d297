import { setTimeout as sleep } from "node:timers/promises";
import type { CDPSession, Page } from "playwright-core";
import type { BrowserSession } from "../../browser/session.ts";
import { awaitTarget } from "../../browser/targets/locate.ts";
import type { Action } from "../../domain/checks/steps.ts";
import { reach } from "./pointer.ts";

const SWIPE = { moves: 8, ms: 160 };
const TAP_MS = 40;

/** What is emulated ends with its DevTools session, so each page keeps one. */
const sessions = new WeakMap<Page, CDPSession>();

async function devtoolsOf(page: Page): Promise<CDPSession> {
  const devtools = sessions.get(page) ?? (await page.context().newCDPSession(page));
  sessions.set(page, devtools);
  return devtools;
}

/** Makes the tab say that it has a touch screen, to scripts and to media queries. */
export async function setTouchScreen(page: Page, enabled: boolean): Promise<void> {
  await (await devtoolsOf(page)).send("Emulation.setTouchEmulationEnabled", { enabled, maxTouchPoints: 5 });
}

/** One finger goes down, rests for `ms`, moves `by` and is lifted. */
export async function touch(session: BrowserSession, step: Extract<Action, { do: "tap" | "swipe" }>): Promise<void> {
  const element = await awaitTarget(session, step.target);
  const { x, y } = await reach(element, step.at);
  const devtools = await devtoolsOf(element.page());
  const send = (type: "touchStart" | "touchMove" | "touchEnd", ...touchPoints: { x: number; y: number }[]) =>
    devtools.send("Input.dispatchTouchEvent", { type, touchPoints });

  if (step.do === "tap" && !step.ms) {
    // Sent together, as on a busy machine a pause between them would make a long press.
    await Promise.all([send("touchStart", { x, y }), send("touchEnd")]);
    return;
  }
  await send("touchStart", { x, y });
  try {
    await sleep(step.ms ?? TAP_MS);
    if (step.do === "tap") return;
    const [right, down] = step.by;
    const moves: Promise<unknown>[] = [];
    for (let move = 1; move <= SWIPE.moves; move++) {
      const share = move / SWIPE.moves;
      moves.push(send("touchMove", { x: x + right * share, y: y + down * share }).catch(() => {}));
      await sleep(SWIPE.ms / SWIPE.moves);
    }
    await Promise.all(moves);
  } finally {
    await send("touchEnd");
  }
}
