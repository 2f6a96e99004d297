import type { Browser } from "../browser/engine/chromium.ts";
import type { App } from "../domain/ports/app.ts";
import { readOnlyNotice } from "../domain/settings/target.ts";
import { AppFailure, messageOf } from "../domain/util/errors.ts";
import { Explorer, type Shared } from "./explorer.ts";
import type { Lead } from "./frontier.ts";
import { pathOf, targetOf } from "./trail.ts";
import { Visitor } from "./visitor.ts";

/** Nothing that the sweep does with one control takes this long, unless the page has hung. */
const STUCK_MS = 40_000;

/** Follows leads on an instance of the app that it has to itself. */
export class Worker {
  private readonly explorer: Explorer;
  private wasReset = false;

  private constructor(
    private readonly browser: Browser,
    private readonly shared: Shared,
    private readonly signal: AbortSignal,
    private visitor: Visitor,
    private seed = 1,
  ) {
    this.explorer = new Explorer(shared);
  }

  /** Opens the app. The caller ends the worker with `leave`. */
  static async arrive(browser: Browser, app: App, shared: Shared, signal: AbortSignal): Promise<Worker> {
    const visitor = await Visitor.arrive(browser, app, shared.report, { seed: 1 });
    try {
      await bounded(visitor.open(app.url), signal);
      return new Worker(browser, shared, signal, visitor);
    } catch (error) {
      await visitor.leave();
      signal.throwIfAborted();
      const [redirect] = visitor.requestLog.takeTrouble().blocked;
      const reason = redirect ? readOnlyNotice(`${redirect} was not sent`) : firstLine(error);
      throw new AppFailure(`${app.url} did not open: ${reason}\n${app.logs()}`.trim());
    }
  }

  leave(): Promise<void> {
    return this.visitor.leave();
  }

  /** Examines the front page, unless another worker has. */
  async enter(): Promise<void> {
    await this.attempt(pathOf(this.visitor.app.url), this.explorer.enter(this.visitor));
  }

  next(): Lead | undefined {
    return this.explorer.next();
  }

  async follow(lead: Lead): Promise<void> {
    const { frontier, report } = this.shared;
    // What could not be reached may have been deleted on the way, so it gets one more try on fresh data.
    if (lead.missed && !this.wasReset) {
      this.wasReset = true;
      if (!this.visitor.app.readOnly) await this.visitor.app.reset();
      await this.startAfresh();
    }
    const target = targetOf(lead.interaction);
    if ((await this.attempt(target, this.explorer.explore(this.visitor, lead))) !== false || lead.repeat) return;
    if (lead.missed) report.omit("could not be reached again, or stayed disabled.", target);
    else if (lead.finder !== this.explorer) frontier.giveBack(lead);
    else frontier.postpone(lead);
  }

  private async startAfresh(): Promise<void> {
    await this.visitor.leave();
    this.visitor = await Visitor.arrive(this.browser, this.visitor.app, this.shared.report, { seed: ++this.seed });
    this.explorer.forgetScreen();
  }

  /** A page that hangs or dies costs one lead, and not the sweep. */
  private attempt<Result>(target: string, work: Promise<Result>): Promise<Result | undefined> {
    return bounded(work, this.signal).catch(async (error) => {
      this.signal.throwIfAborted();
      this.shared.report.omit(`${target}: ${firstLine(error)}`);
      await this.startAfresh();
      return undefined;
    });
  }
}

/** Gives up on the work when the signal fires or the page hangs. Closing its tab then ends it. */
export function bounded<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason);
    const timer = setTimeout(() => reject(new Error("the page stopped responding.")), STUCK_MS).unref();
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
    });
  });
}

function firstLine(error: unknown): string {
  return messageOf(error).split("\n")[0] ?? "";
}
