import { availableParallelism, loadavg } from "node:os";
import type { Frame, Page, Request } from "playwright-core";
import { isRead } from "./engine/proxy.ts";
import { LATE, StepFailure, within } from "./failure.ts";
import type { Calm } from "./injected/timers.ts";

export interface Rest extends Calm {
  /** A read that takes longer than this (3 s unless set) is taken for a long poll, and its address is not waited for again. */
  readsMs?: number;
}

/** How much to wait for, by what comes next. */
export const CALM = {
  /** Between steps. Expectations wait for whatever is slower. */
  step: { timersMs: 150, hurried: true },
  /** Before a reading that would also be true of a page that is still loading. */
  proof: { timersMs: 1000, readsMs: 10_000 },
  /** Before a person or a model looks. */
  look: { timersMs: 1000, motion: true },
  /** Before the page is thrown away, with whatever it has not yet saved. */
  leaving: { timersMs: 2500, intervals: true },
} satisfies Record<string, Rest>;

/** For a page, a script or a write. A write may be waiting on a language model. */
const ESSENTIAL_MS = 45_000;
const REQUEST_WAVES = 5;
/** Modules load in as many waves as their imports are deep. */
const SCRIPT_WAVES = 40;

/** A time limit, up to three times as long on a machine with more work than cores. */
export function stretched(ms: number): number {
  const [load = 0] = loadavg();
  return ms * Math.min(3, Math.max(1, load / availableParallelism() / 2));
}

export const hangMs = (): number => stretched(10_000);
export const hang = (): StepFailure => new StepFailure("app", "The page hangs: it answers nothing.");

/** The page and its iframes, less those that have loaded nothing and would never answer. */
export const framesOf = (page: Page): Frame[] =>
  page.frames().filter((frame) => frame.url() !== "" || !frame.parentFrame());

const unfinished = new WeakMap<Page, Set<Request>>();

const forgetters = new WeakMap<Request, () => void>();

/** Lets the page count as at rest while this request is under way. */
export const stopAwaiting = (request: Request): void => forgetters.get(request)?.();

/** How many of a page's requests have not ended, streams and long polls among them. */
export const requestsOf = (page: Page): number => unfinished.get(page)?.size ?? 0;

const callers = new WeakSet<Page>();

/** Whether a page has asked a server for more than its own files. */
export const hasCalledServer = (page: Page): boolean => callers.has(page);

/** Follows a page's requests from now on, and gives the function that waits until the page is at rest. */
export function watchActivity(page: Page): (rest: Rest) => Promise<void> {
  const pending = new Map<Request, { ended: Promise<void>; end(): void; startedAt: number }>();
  const outwaited = new Map<string, number>();
  const routeOf = (request: Request): string => `${request.method()} ${request.url().split("?")[0]}`;
  const isScript = (request: Request): boolean => request.resourceType() === "script";
  const open = new Set<Request>();
  unfinished.set(page, open);
  let started = 0;

  function forget(request: Request): void {
    pending.get(request)?.end();
    pending.delete(request);
  }
  function finish(request: Request): void {
    open.delete(request);
    forget(request);
  }
  page.on("request", (request) => {
    open.add(request);
    if (["fetch", "xhr"].includes(request.resourceType()) || !isRead(request.method())) callers.add(page);
    forgetters.set(request, () => forget(request));
    if (["eventsource", "media", "ping"].includes(request.resourceType())) return;
    let end = (): void => {};
    const ended = new Promise<void>((done) => (end = done));
    pending.set(request, { ended, end, startedAt: Date.now() });
    started += 1;
  });
  page.on("response", (response) => {
    const request = response.request();
    const headers = response.headers();
    if (headers["content-type"]?.startsWith("text/event-stream")) {
      if (isRead(request.method())) forget(request);
    } else if (request.resourceType() === "fetch") {
      // Chromium reports no end for an uncached body that the page never reads.
      setTimeout(forget, headers["content-length"] ? 250 : 3000, request).unref();
    }
    // The requests of a document that has gone are not always reported as ended.
    if (request.isNavigationRequest() && response.frame() === page.mainFrame() && response.ok()) {
      for (const older of open) if (older !== request) finish(older);
    }
  });
  page.on("requestfinished", finish).on("requestfailed", finish);
  page.on("close", () => [...pending.keys()].forEach(forget));

  function awaited({ readsMs = 3000 }: Rest) {
    return [...pending]
      .map(([request, entry]) => {
        const isEssential = request.isNavigationRequest() || isScript(request) || !isRead(request.method());
        return { request, ...entry, limit: isEssential ? ESSENTIAL_MS : readsMs };
      })
      .filter(({ request, limit }) => limit > (outwaited.get(routeOf(request)) ?? 0));
  }

  async function awaitRequests(rest: Rest): Promise<void> {
    const waits = awaited(rest).map(async ({ request, ended, startedAt, limit }) => {
      if ((await within(startedAt + limit - Date.now(), ended)) === LATE) outwaited.set(routeOf(request), limit);
    });
    await Promise.all(waits);
  }

  /** False where a navigation cut the wait short. */
  async function awaitFrames(calm: Calm): Promise<boolean> {
    const waits = framesOf(page).map((frame) => {
      const wait = frame.evaluate((wanted) => window.__whetstone?.timers.calm(wanted), calm);
      return frame.parentFrame() ? within(calm.timersMs * 2 + 1000, wait) : wait;
    });
    const results = await within(calm.timersMs * 2 + hangMs(), Promise.allSettled(waits));
    if (results === LATE) throw hang();
    return results.every(({ status }) => status === "fulfilled");
  }

  return async (rest) => {
    const waves = { scripts: 0, others: 0 };
    while (waves.scripts < SCRIPT_WAVES && waves.others < REQUEST_WAVES && !page.isClosed()) {
      waves[awaited(rest).some(({ request }) => isScript(request)) ? "scripts" : "others"] += 1;
      await awaitRequests(rest);
      const startedBefore = started;
      const isCalm = await awaitFrames(rest);
      if (isCalm && started === startedBefore && awaited(rest).length === 0) return;
    }
  };
}
