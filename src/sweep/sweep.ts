import type { Browser } from "../browser/engine/chromium.ts";
import type { AppSource } from "../domain/ports/app.ts";
import type { SweepResult } from "../domain/ports/test-results.ts";
import type { SweepMemory } from "../domain/qa/sweep-finding.ts";
import { Findings } from "./findings.ts";
import { Frontier } from "./frontier.ts";
import { Memory } from "./memory.ts";
import { TranslationTrials } from "./probes/translation.ts";
import { bounded } from "./worker.ts";
import { WorkerPool } from "./worker-pool.ts";

export interface SweepOptions {
  browser: Browser;
  source: AppSource;
  /** Aborting stops the app and rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Counted from when the app is up. 120 unless set. */
  maxSeconds?: number | undefined;
}

/** After this share of its time, a sweep no longer goes back over what worked in an earlier one. */
const RETRY_SHARE = 0.25;

/** Uses the app as a hurried stranger would, and reports the defects that need no judgement. */
export async function sweep(options: SweepOptions): Promise<SweepResult> {
  return (await sweepAfter(undefined, options)).result;
}

/** Goes first to what the sweep of an earlier version found, and then to what is new or was not reached. */
export async function sweepAfter(
  earlier: SweepMemory | undefined,
  { browser, source, signal, maxSeconds = 120 }: SweepOptions,
): Promise<{ result: SweepResult; memory: SweepMemory }> {
  signal?.throwIfAborted();
  const memory = new Memory(earlier);
  const [report, frontier] = [new Findings(memory), new Frontier(memory)];
  const trials = new TranslationTrials(browser, report);
  const [pages, used] = [new Set<string>(), new Set<string>()];
  const timeUp = new AbortController();
  const ended = AbortSignal.any([timeUp.signal, ...(signal ? [signal] : [])]);
  const pool = new WorkerPool(browser, source, { report, frontier, trials, pages, used }, ended);
  const timers: NodeJS.Timeout[] = [];
  const limitMs = Math.min(maxSeconds * 1000, 2 ** 31 - 1);
  try {
    await pool.run(() => {
      timers.push(setTimeout(() => timeUp.abort(), limitMs));
      timers.push(setTimeout(() => (frontier.skipsCovered = true), limitMs * RETRY_SHARE));
    });
    // A trial that is cut short says so itself.
    await bounded(trials.finished(), ended).catch(() => signal?.throwIfAborted());
  } catch (error) {
    signal?.throwIfAborted();
    if (!timeUp.signal.aborted) throw error;
    const left = frontier.remaining().length + 1;
    report.omit(`The sweep stopped after ${maxSeconds} s, with at least ${left} more to try.`);
  } finally {
    timers.forEach(clearTimeout);
    await pool.stop(() => trials.stop());
  }
  for (const sentence of frontier.omissions()) report.omit(sentence);
  const { findings, unverified, leftAlone, complete } = report;
  const result = { findings, pages: pages.size, controls: used.size, unverified, leftAlone, complete };
  return { result, memory: memory.forNextSweep({ timedOut: timeUp.signal.aborted }) };
}
