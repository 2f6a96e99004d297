import { takeScreenshot } from "./capture/screenshot.ts";
import { LATE, quote, within } from "./failure.ts";
import type { Notice } from "./injected/notices.ts";
import type { BrowserSession } from "./session.ts";
import { framesOf } from "./settle.ts";

const MOST_GLIMPSES = 3;

/** For each session whose failure will be pictured, the pictures of messages since its last action. */
const glimpses = new WeakMap<BrowserSession, { texts: string[]; at: number; image: Buffer }[]>();

/** The words that came up in the current tab since a time. */
export async function noticesSince({ current }: BrowserSession, time: number): Promise<Notice[]> {
  const asked = (current ? framesOf(current) : []).map((frame) =>
    frame.evaluate((since) => window.__whetstone?.notices.since(since) ?? [], time).catch(() => []),
  );
  const answers = await within(2000, Promise.all(asked));
  return answers === LATE ? [] : answers.flat();
}

/** A sentence on those of the notices that have gone again, or else nothing. */
export function describeGone(notices: Notice[]): string {
  const gone = notices.filter(({ isGone }) => isGone).slice(-4);
  return gone.length > 0 ? `Shown for a moment: ${gone.map(({ text }) => quote(text, 160)).join(", ")}.` : "";
}

export function keepGlimpses(session: BrowserSession): void {
  glimpses.set(session, []);
}

/** While a step waits, takes a picture of each new message, which may be gone by the time that the step fails. */
export async function glimpse(session: BrowserSession): Promise<void> {
  const { current, mask, action } = session;
  const kept = glimpses.get(session)?.filter(({ at }) => at >= action.beganAt);
  if (!kept || !current || kept.length >= MOST_GLIMPSES) return;
  const texts = (await noticesSince(session, action.beganAt)).filter(({ isGone }) => !isGone).map(({ text }) => text);
  if (texts.every((text) => kept.some((earlier) => earlier.texts.includes(text)))) return;
  const options = { type: "jpeg", quality: 70, caret: "initial", timeout: 3000 } as const;
  const shot = await takeScreenshot(current, mask, options).catch(() => undefined);
  if (shot) glimpses.set(session, [...kept, { texts, at: Date.now(), image: shot.image }]);
}

/** The picture of the last message since the last action, if that message has gone. */
export async function pictureOfGone(session: BrowserSession): Promise<Buffer | undefined> {
  const kept = glimpses.get(session)?.filter(({ at }) => at >= session.action.beganAt) ?? [];
  const last = kept.length > 0 ? (await noticesSince(session, session.action.beganAt)).at(-1) : undefined;
  return last?.isGone ? kept.findLast(({ texts }) => texts.includes(last.text))?.image : undefined;
}
