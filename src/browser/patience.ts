import { setTimeout as sleep } from "node:timers/promises";
import type { Frame } from "playwright-core";
import { LATE, StepFailure, within } from "./failure.ts";
import type { Progress } from "./injected/notices.ts";
import { glimpse } from "./notices.ts";
import type { BrowserSession } from "./session.ts";
import { CALM, framesOf, hasCalledServer, requestsOf } from "./settle.ts";

/** The longest that a job is waited for, and that it may go without a sign of getting on, in times the patience. */
const JOB = { whole: 18, stalled: 4 };

/**
 * Tries until the attempt stops failing, or patience is out and no job is showing progress. The page then gets to
 * settle and has one last chance. With `readsPage`, the attempt depends on nothing but what the pages hold, so the
 * wait ends as soon as nothing can change them.
 */
export async function patiently<T>(
  session: BrowserSession,
  attempt: () => Promise<T>,
  { readsPage = false } = {},
): Promise<T> {
  const began = Date.now();
  let deadline = began + session.patienceMs;
  const isJobRunning = watchJob(session, began);
  for (let pause = 20; ; pause = Math.min(pause * 2, 250)) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof StepFailure && !["target", "expectation"].includes(error.blame)) throw error;
      if (!(error instanceof StepFailure)) await session.assertAlive();
    }
    if (readsPage && (await isAtRest(session, deadline))) {
      // Unless the attempt itself, by moving the pointer, has set something going.
      const last = await attempt().then(
        (value) => ({ value }),
        (error: unknown) => ({ error }),
      );
      if ("value" in last) return last.value;
      if (last.error instanceof StepFailure && (await isIdle(session, deadline))) throw last.error;
    }
    if (pause >= 80) await glimpse(session);
    const isRunning = pause === 250 && (await isJobRunning());
    if (Date.now() >= deadline && !isRunning) break;
    const skippedMs = readsPage && pause === 250 ? await skipToTimer(session, deadline - Date.now()) : 0;
    if (skippedMs > 0) deadline -= skippedMs;
    else await sleep(pause);
  }
  await session.settle(CALM.step);
  return attempt();
}

/**
 * Where only a timer can change the pages, moves their clock on to it, and gives the time that this saved. A server's
 * clock cannot be moved, so a page that has called one is waited for.
 */
async function skipToTimer(session: BrowserSession, mostMs: number): Promise<number> {
  const { pages } = session;
  if (session.answer || pages.some((page) => hasCalledServer(page) || requestsOf(page) > 0)) return 0;
  const waits = await ask(pages.flatMap(framesOf), (frame) =>
    frame.evaluate(() => {
      const { timers, background } = window.__whetstone;
      return background.isWorking() || background.isAnimated() ? 0 : timers.untilNextTimer();
    }),
  );
  const ms = Math.ceil(Math.min(mostMs, ...waits.map((wait) => wait ?? 0)));
  if (waits.length === 0 || ms <= 250) return 0;
  await session.advanceClock(ms);
  await session.settle({ timersMs: 0 });
  return ms;
}

/** Each frame's answer, or `undefined` from one that is navigating or does not answer. */
function ask<T>(frames: Frame[], question: (frame: Frame) => Promise<T>): Promise<(T | undefined)[]> {
  return Promise.all(
    frames.map(async (frame) => {
      const answer = await within(
        1000,
        question(frame).catch(() => undefined),
      );
      return answer === LATE ? undefined : answer;
    }),
  );
}

/** Whether no tab has anything under way that could change it before a time. */
async function isIdle({ pages }: BrowserSession, until: number, { orAnimated = false } = {}): Promise<boolean> {
  const answers = await ask(pages.flatMap(framesOf), (frame) =>
    frame.evaluate(
      ([ms, mayMove]) => {
        if (!window.__whetstone) return matchMedia("(scripting: none)").matches;
        const { timers, background } = window.__whetstone;
        return !timers.isDueWithin(ms) && !background.isWorking() && (mayMove || !background.isAnimated());
      },
      [until - Date.now(), orAnimated] as const,
    ),
  );
  return answers.every(Boolean) && pages.every((page) => requestsOf(page) === 0);
}

/** Idle before and after a frame, which is when observers and scroll listeners are told. */
export async function isAtRest(session: BrowserSession, until: number): Promise<boolean> {
  if (!(await isIdle(session, until))) return false;
  await session.settle({ timersMs: 0 });
  return isIdle(session, until);
}

/** Whether the pages are at rest once their short animations, and the frames that follow an input, are over. */
export async function comesToRest(session: BrowserSession, until: number): Promise<boolean> {
  if (await isAtRest(session, until)) return true;
  await ask(session.pages.flatMap(framesOf), (frame) => frame.evaluate(() => window.__whetstone?.timers.endMotion()));
  await session.settle({ timersMs: 0 });
  return isAtRest(session, until);
}

/**
 * Gives a function to call again and again, which says whether the page shows a job that is getting on: a share that
 * rises fast enough to finish in time, or a sign of work that the last input brought up. A clock is neither, nor is
 * a spinner that was there before.
 */
function watchJob(session: BrowserSession, began: number): () => Promise<boolean> {
  const end = began + session.patienceMs * JOB.whole;
  const stallMs = session.patienceMs * JOB.stalled;
  const shares = new Map<string, { first: number; firstAt: number; last: number; roseAt: number; fell: boolean }>();
  const signs = new Map<string, number>();

  function rises([name, share]: [string, number], now: number): boolean {
    const seen = shares.get(name) ?? { first: share, firstAt: now, last: share, roseAt: -Infinity, fell: false };
    shares.set(name, {
      ...seen,
      last: share,
      fell: seen.fell || share < seen.last,
      ...(share > seen.last && { roseAt: now }),
    });
    if (seen.fell || share <= seen.first) return false;
    const finish = now + ((1 - share) * (now - seen.firstAt)) / (share - seen.first);
    return finish < end && (share > seen.last || now - seen.roseAt < stallMs / 2);
  }

  function showsWork(progress: Progress, now: number): boolean {
    const rising = Object.entries(progress.shares).filter((share) => rises(share, now));
    if (progress.signs && !signs.has(progress.signs)) signs.set(progress.signs, now);
    return rising.length > 0 || now - (signs.get(progress.signs) ?? -Infinity) < stallMs;
  }

  let shownAt = -Infinity;
  return async () => {
    const frames = session.current ? framesOf(session.current) : [];
    const answers = await ask(frames, (frame) => frame.evaluate(() => window.__whetstone?.notices.progress()));
    const now = Date.now();
    if (answers.filter((progress) => progress && showsWork(progress, now)).length > 0) shownAt = now;
    // The result may come a moment after the bar has gone.
    return now < end && now - shownAt < 1000 && !(await isIdle(session, now + stallMs, { orAnimated: true }));
  };
}
