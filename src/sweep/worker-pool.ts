import { EventEmitter, once } from "node:events";
import type { Browser } from "../browser/engine/chromium.ts";
import type { App, AppSource } from "../domain/ports/app.ts";
import type { Shared } from "./explorer.ts";
import { Worker } from "./worker.ts";

/** What a lead is taken to cost until some have been timed. */
const USUAL_LEAD_MS = 250;

/**
 * Works through the frontier on as many instances of the app as pay for their start. Each worker has an instance to
 * itself, so that none deletes or signs out under another.
 */
export class WorkerPool {
  private readonly apps: App[] = [];
  private readonly helpers: Promise<void>[] = [];
  private readonly progress = new EventEmitter().setMaxListeners(0);
  private readonly ended = new AbortController();
  private readonly signal: AbortSignal;
  private readonly spent = { leads: 1, ms: USUAL_LEAD_MS };
  private startMs = 0;
  private busy = 0;

  constructor(
    private readonly browser: Browser,
    private readonly source: AppSource,
    private readonly shared: Shared,
    signal: AbortSignal,
  ) {
    this.signal = AbortSignal.any([signal, this.ended.signal]);
  }

  /** Resolves when no lead is left. `onUp` is called once the first instance is. */
  async run(onUp: () => void): Promise<void> {
    const began = Date.now();
    const app = await this.launch();
    onUp();
    const worker = await Worker.arrive(this.browser, app, this.shared, this.signal);
    this.startMs = Date.now() - began;
    await this.work(worker);
  }

  /** Ends the workers, lets `last` finish what still needs the instances, and stops those. */
  async stop(last: () => Promise<void>): Promise<void> {
    this.ended.abort();
    await Promise.all([...this.helpers, last()]);
    await Promise.all(this.apps.map((app) => app.stop()));
  }

  private async launch(): Promise<App> {
    const app = await this.source.launch();
    this.apps.push(app);
    return app;
  }

  private async work(worker: Worker): Promise<void> {
    try {
      await worker.enter();
      while (this.busy > 0 || this.shared.frontier.remaining().length > 0) {
        this.signal.throwIfAborted();
        const lead = worker.next();
        if (!lead) {
          await once(this.progress, "lead", { signal: this.signal }).catch(() => {});
          continue;
        }
        this.growIfWorthIt();
        const began = Date.now();
        this.busy += 1;
        await worker.follow(lead);
        this.busy -= 1;
        this.spent.leads += 1;
        this.spent.ms += Date.now() - began;
        this.progress.emit("lead");
      }
    } finally {
      await worker.leave();
    }
  }

  private growIfWorthIt(): void {
    const count = this.helpers.length + 1;
    const backlogMs = (this.shared.frontier.remaining().length * this.spent.ms) / this.spent.leads;
    if (count >= this.source.capacity || backlogMs / count < 3 * this.startMs) return;
    this.helpers.push(this.help().catch((error: unknown) => this.ended.abort(error)));
  }

  private async help(): Promise<void> {
    // The first instance started, so the sweep can do without one that does not.
    const worker = await this.launch()
      .then((app) => (this.signal.aborted ? undefined : Worker.arrive(this.browser, app, this.shared, this.signal)))
      .catch(() => undefined);
    if (worker) await this.work(worker);
  }
}
