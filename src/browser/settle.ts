import type { Page, Request } from "playwright-core";
import { LATE, StepFailure, within } from "./failure.ts";
import type { Calm } from "./page/timers.ts";
import { isRead } from "./proxy.ts";

/** How much to wait for, by what comes next. */
export const CALM = {
  /** Between steps. Expectations wait for whatever is slower. */
  step: { timersMs: 150 },
  /** Before a reading that would also be true of a page that is still loading. */
  proof: { timersMs: 1000 },
  /** Before a person or a model looks. */
  look: { timersMs: 1000, motion: true },
  /** Before the page is thrown away, with whatever it has not yet saved. */
  leaving: { timersMs: 2500, intervals: true },
} satisfies Record<string, Calm>;

const ROUNDS = 5;
export const HANG_MS = 15_000;

/** Follows a page's requests from now on, and gives the function that waits until the page is at rest. */
export function watchActivity(page: Page): (calm: Calm) => Promise<void> {
  const pending = new Map<Request, { ended: Promise<void>; end(): void }>();
  const longPolls = new Set<string>();
  const routeOf = (request: Request): string => `${request.method()} ${request.url().split("?")[0]}`;
  let started = 0;

  function forget(request: Request): void {
    pending.get(request)?.end();
    pending.delete(request);
  }
  page.on("request", (request) => {
    if (["eventsource", "media", "ping"].includes(request.resourceType()) || longPolls.has(routeOf(request))) return;
    let end = (): void => {};
    const ended = new Promise<void>((done) => (end = done));
    pending.set(request, { ended, end });
    started += 1;
  });
  page.on("response", (response) => {
    const isStream = response.headers()["content-type"]?.startsWith("text/event-stream");
    if ((isStream && isRead(response.request().method())) || response.status() === 204) forget(response.request());
    // The old document's requests are not always reported as ended.
    if (response.request().isNavigationRequest() && response.frame() === page.mainFrame() && response.ok()) {
      for (const request of pending.keys()) if (request !== response.request()) forget(request);
    }
  });
  page.on("requestfinished", forget).on("requestfailed", forget);
  page.on("close", () => [...pending.keys()].forEach(forget));

  async function awaitRequest([request, { ended }]: [Request, { ended: Promise<void> }]): Promise<void> {
    const isEssential = ["document", "script"].includes(request.resourceType()) || !isRead(request.method());
    if ((await within(isEssential ? 15_000 : 4000, ended)) !== LATE) return;
    longPolls.add(routeOf(request));
    forget(request);
  }

  /** False where a navigation cut the wait short. */
  async function awaitFrames(calm: Calm): Promise<boolean> {
    const frames = page.frames().filter((frame) => frame.url() !== "");
    const waits = frames.map((frame) => frame.evaluate((wanted) => window.__whetstone?.timers.calm(wanted), calm));
    const results = await within(calm.timersMs * 2 + HANG_MS, Promise.allSettled(waits));
    if (results === LATE) throw new StepFailure("app", "The page hangs: its script does not yield.");
    return results.every(({ status }) => status === "fulfilled");
  }

  return async (calm) => {
    for (let round = 0; round < ROUNDS && !page.isClosed(); round++) {
      await Promise.all([...pending].map(awaitRequest));
      const startedBefore = started;
      const isCalm = await awaitFrames(calm);
      if (isCalm && started === startedBefore && pending.size === 0) return;
      // Modules load in waves, as many as their imports are deep.
      const isLoading = [...pending.keys()].some((request) => request.resourceType() === "script");
      if (isLoading && round > 0 && started < 5000) round -= 0.9;
    }
  };
}
