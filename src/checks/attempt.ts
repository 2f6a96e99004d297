import type { BrowserContext } from "playwright-core";
import type { Browser } from "../browser/engine/chromium.ts";
import { originsOf } from "../browser/engine/origins.ts";
import { BrowserSession } from "../browser/session.ts";
import type { Check } from "../domain/checks/check.ts";
import type { PlaceOfData } from "../domain/checks/effects.ts";
import type { Step } from "../domain/checks/steps.ts";
import type { App } from "../domain/ports/app.ts";
import { Traffic } from "./effects/traffic.ts";
import { StorageEmptier } from "./experiments/empty-browser.ts";
import type { Problem } from "./explain.ts";
import { perform, type Watcher } from "./perform.ts";

/** What a check's replay and its experiments have in common. */
export interface Attempt {
  browser: Browser;
  /** The app, with its data as it was seeded. */
  freshApp(): Promise<App>;
  check: Check;
  setup: readonly Step[];
  patienceMs: number | undefined;
  keeps: PlaceOfData | undefined;
  signal: AbortSignal;
}

export interface Visit {
  session: BrowserSession;
  traffic: Traffic;
  /** Whether a restart has taken something out of the browser's storage. */
  hasEmptiedStorage(): boolean;
  /** Performs the set-up, and then these steps. */
  run(steps: readonly Step[], watcher?: Partial<Watcher>): Promise<Problem | undefined>;
}

/** Does some work on fresh data, in a browser that has never seen the app. */
export async function visiting<Result>(
  { browser, freshApp, check, setup, patienceMs, keeps, signal }: Attempt,
  work: (visit: Visit) => Promise<Result>,
  prepare?: (context: BrowserContext, traffic: Traffic) => Promise<void>,
): Promise<Result> {
  const app = await freshApp();
  signal.throwIfAborted();
  const traffic = new Traffic(originsOf(app));
  const emptier = keeps === "server" ? new StorageEmptier(traffic) : undefined;
  const watched: Browser = {
    ...browser,
    async openContext(...given) {
      const context = await browser.openContext(...given);
      traffic.watch(context);
      await emptier?.adopt(context);
      await prepare?.(context, traffic);
      return context;
    },
  };
  const restart: App["restart"] = async (...given) => {
    await app.restart(...given);
    await emptier?.empty();
  };
  const session = new BrowserSession(watched, emptier ? { ...app, restart } : app, { patienceMs });

  async function run(steps: readonly Step[], watcher?: Partial<Watcher>): Promise<Problem | undefined> {
    const problem = await perform(session, setup);
    if (problem) {
      return { ...problem, step: 0, message: `Step ${problem.step} of set-up "${check.use}": ${problem.message}` };
    }
    return perform(session, steps, {
      tests: () => false,
      ...watcher,
      async onGroup(group) {
        await watcher?.onGroup?.(group);
        await emptier?.onGroup(group);
        traffic.step = group.number;
      },
    });
  }

  const close = (): Promise<void> => session.close();
  signal.addEventListener("abort", close);
  try {
    return await work({ session, traffic, run, hasEmptiedStorage: () => emptier?.hasRemoved ?? false });
  } finally {
    signal.removeEventListener("abort", close);
    await close();
    signal.throwIfAborted();
  }
}
