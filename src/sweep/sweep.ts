import type { Browser } from "../browser/engine/chromium.ts";
import type { App, AppSource } from "../domain/ports/app.ts";
import type { SweepFinding } from "../domain/qa/sweep-finding.ts";
import { readOnlyNotice } from "../domain/settings/target.ts";
import { AppFailure, messageOf } from "../domain/util/errors.ts";
import { Explorer } from "./explorer.ts";
import { Findings } from "./findings.ts";
import { TranslationTrials } from "./probes/translation.ts";
import { pathOf, targetOf } from "./trail.ts";
import { Visitor } from "./visitor.ts";

export interface SweepOptions {
  browser: Browser;
  source: AppSource;
  /** Aborting stops the app and rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Counted from when the app is up. 120 unless set. */
  maxSeconds?: number | undefined;
}

export interface SweepResult {
  findings: SweepFinding[];
  pages: number;
  controls: number;
  /** What could not be judged, and why, a sentence each. */
  unverified: string[];
  /** What says that it changes something, and so was not used on a read-only app, a sentence each. */
  leftAlone: string[];
  /** False if time ran out with controls still to try. */
  complete: boolean;
}

/** Nothing that the sweep does with one control takes this long, unless the page has hung. */
const STUCK_MS = 40_000;

/** Uses the app as a hurried stranger would, and reports the defects that need no judgement. */
export async function sweep({ browser, source, signal, maxSeconds = 120 }: SweepOptions): Promise<SweepResult> {
  signal?.throwIfAborted();
  const report = new Findings();
  const trials = new TranslationTrials(browser, report);
  const explorer = new Explorer(report, trials);
  const app = await source.launch();
  const timeUp = new AbortController();
  const timer = setTimeout(() => timeUp.abort(), Math.min(maxSeconds * 1000, 2 ** 31 - 1));
  let complete = true;
  try {
    const ended = AbortSignal.any([timeUp.signal, ...(signal ? [signal] : [])]);
    await roam({ browser, app, explorer, report }, ended);
    // A trial that is cut short says so itself.
    await bounded(trials.finished(), ended).catch(() => signal?.throwIfAborted());
  } catch (error) {
    signal?.throwIfAborted();
    if (!timeUp.signal.aborted) throw error;
    complete = false;
    const left = explorer.frontier.remaining().length + 1;
    report.doubt(`The sweep stopped after ${maxSeconds} s, with at least ${left} more to try.`);
  } finally {
    clearTimeout(timer);
    await trials.stop();
    await app.stop();
  }
  const { findings, unverified, leftAlone } = report;
  return { findings, pages: explorer.pages.size, controls: explorer.used.size, unverified, leftAlone, complete };
}

async function roam(
  { browser, app, explorer, report }: { browser: Browser; app: App; explorer: Explorer; report: Findings },
  signal: AbortSignal,
): Promise<void> {
  let seed = 1;
  let visitor = await Visitor.arrive(browser, app, report, { seed });
  const startAfresh = async (): Promise<void> => {
    await visitor.leave();
    visitor = await Visitor.arrive(browser, app, report, { seed: ++seed });
    explorer.forgetScreen();
  };
  /** A page that hangs or dies costs one lead, and not the sweep. */
  const attempt = <Result>(target: string, work: Promise<Result>): Promise<Result | undefined> =>
    bounded(work, signal).catch(async (error) => {
      signal.throwIfAborted();
      report.doubt(`${target}: ${firstLine(error)}`);
      await startAfresh();
      return undefined;
    });
  try {
    await bounded(visitor.open(app.url), signal).catch((error) => {
      signal.throwIfAborted();
      const [redirect] = visitor.requestLog.takeTrouble().blocked;
      const reason = redirect ? readOnlyNotice(`${redirect} was not sent`) : firstLine(error);
      throw new AppFailure(`${app.url} did not open: ${reason}\n${app.logs()}`.trim());
    });
    await attempt(pathOf(app.url), explorer.enter(visitor));
    let wasReset = false;
    for (let lead = explorer.next(); lead; lead = explorer.next()) {
      // What could not be reached may have been deleted on the way, so it gets one more try on fresh data.
      if (lead.missed && !wasReset) {
        wasReset = true;
        if (!app.readOnly) await app.reset();
        await startAfresh();
      }
      const target = targetOf(lead.interaction);
      if ((await attempt(target, explorer.explore(visitor, lead))) !== false || lead.repeat) continue;
      if (lead.missed) report.doubt(`${target}: could not be reached again, or stayed disabled.`);
      else explorer.frontier.postpone(lead);
    }
  } finally {
    await visitor.leave();
  }
}

/** Gives up on the work when the signal fires or the page hangs. Closing its tab then ends it. */
function bounded<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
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
