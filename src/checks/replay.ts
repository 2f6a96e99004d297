import { randomUUID } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { takeScreenshot } from "../browser/capture/screenshot.ts";
import type { Browser } from "../browser/engine/chromium.ts";
import { clip } from "../browser/failure.ts";
import { keepGlimpses, pictureOfGone } from "../browser/notices.ts";
import { BrowserSession } from "../browser/session.ts";
import { type ActionGroup, proofOf } from "../domain/checks/action-groups.ts";
import type { Check, CheckResult, Setups } from "../domain/checks/check.ts";
import { isExpectation } from "../domain/checks/steps.ts";
import type { App, AppSource } from "../domain/ports/app.ts";
import { AppFailure } from "../domain/util/errors.ts";
import type { Problem } from "./explain.ts";
import { inSlotOf } from "./instance-slots.ts";
import { perform, whyVacuous } from "./perform.ts";

export interface ReplayOptions {
  browser: Browser;
  source: AppSource;
  checks: readonly Check[];
  setups: Setups;
  /** Where to keep pictures from before and after each proving action. */
  picturesDir?: string | undefined;
  /** Whether a check speaks of content that is simply there, and so needs no proving action. */
  content?: ((index: number) => boolean) | undefined;
  /** How long a step waits for its target or its expected value: 5 s unless set. */
  patienceMs?: number | undefined;
  signal?: AbortSignal | undefined;
  onStart?: ((index: number) => void) | undefined;
  onResult?: ((index: number, result: CheckResult) => void) | undefined;
}

/** Replays every check from fresh data, on as many instances of the app as may run at once. */
export async function replayAll(options: ReplayOptions): Promise<CheckResult[]> {
  const { source, checks, onResult } = options;
  const results: CheckResult[] = [];
  const queue = checks.entries();
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...(options.signal ? [options.signal] : [])]);

  async function work(): Promise<void> {
    let app: App | undefined;
    async function attempt(index: number, check: Check): Promise<CheckResult> {
      signal.throwIfAborted();
      try {
        await app?.reset();
      } catch (error) {
        if (!(error instanceof AppFailure)) throw error;
        await app?.stop();
        app = undefined;
        return failed({ cause: "app", step: 0, message: `The app did not reset: ${clip(error.message, 2000)}` });
      }
      app ??= await source.launch();
      return replayOnce(app, check, options.content?.(index) ?? false, { ...options, signal });
    }
    try {
      for (const [index, check] of queue) {
        options.onStart?.(index);
        const first = await attempt(index, check);
        // With no app left, it was the reset that failed, and a new instance would hide that.
        const isRepeated = first.status === "failed" && app !== undefined;
        const result = isRepeated ? await merge(first, await attempt(index, check), options) : first;
        results[index] = result;
        onResult?.(index, result);
      }
    } catch (error) {
      failure.abort(error);
    } finally {
      await app?.stop();
    }
  }

  const workers = Math.min(Math.max(1, source.capacity), checks.length);
  await Promise.all(Array.from({ length: workers }, () => inSlotOf(source, work)));
  signal.throwIfAborted();
  return results;
}

const failed = (problem: Problem): CheckResult => ({ status: "failed", problem });

async function merge(
  first: CheckResult,
  second: CheckResult,
  { picturesDir = "" }: ReplayOptions,
): Promise<CheckResult> {
  for (const name of Object.values(second.pictures ?? {})) if (name) await rm(join(picturesDir, name));
  return second.status === first.status ? first : { ...first, status: "flaky" };
}

async function replayOnce(
  app: App,
  check: Check,
  isContent: boolean,
  { browser, setups, picturesDir, patienceMs, signal }: ReplayOptions & { signal: AbortSignal },
): Promise<CheckResult> {
  const setup = check.use === undefined ? [] : Object.hasOwn(setups, check.use) && setups[check.use];
  if (!setup) return failed({ cause: "check", step: 0, message: `No set-up is named "${check.use}".` });

  signal.throwIfAborted();
  const session = new BrowserSession(browser, app, { patienceMs });
  const close = (): Promise<void> => session.close();
  signal.addEventListener("abort", close);
  try {
    const problem = await perform(session, setup);
    if (problem) {
      return failed({
        ...problem,
        step: 0,
        message: `Step ${problem.step} of set-up "${check.use}": ${problem.message}`,
      });
    }
    return await prove(session, check, isContent, picturesDir);
  } finally {
    signal.removeEventListener("abort", close);
    await close();
    signal.throwIfAborted();
  }
}

async function prove(
  session: BrowserSession,
  check: Check,
  isContent: boolean,
  picturesDir?: string,
): Promise<CheckResult> {
  const proof = proofOf(check.steps);
  const onlyLooks = proof.onlyLooks || (isContent && !proof.isMarked);
  const shots: { before?: Buffer | undefined; after?: Buffer | undefined } = {};
  const picture = async (): Promise<Buffer | undefined> => {
    if (!picturesDir || !session.current) return undefined;
    const shot = takeScreenshot(session.current, session.mask, { type: "jpeg", quality: 70, caret: "initial" });
    return (await shot.catch(() => undefined))?.image;
  };
  if (picturesDir) keepGlimpses(session);
  let isProved = false;
  let idle: ActionGroup | undefined;

  const problem = await perform(session, check.steps, {
    tests: ({ number }) =>
      !onlyLooks && (proof.isMarked || !isProved) && proof.groups.some((group) => group.number === number),
    async onBefore() {
      if (!isProved) shots.before = await picture();
    },
    async onTested(group, proves) {
      if (proves && !isProved) shots.after = await picture();
      if (proves) isProved = true;
      else idle ??= group;
    },
  });
  if (problem?.cause !== "app" && (problem || !shots.after)) {
    shots.after = (problem && (await pictureOfGone(session))) ?? (await picture());
  }
  const pictures = picturesDir && (shots.before || shots.after) ? { pictures: await save(shots, picturesDir) } : {};

  if (problem) return { ...failed(problem), ...pictures };
  const passes = onlyLooks ? check.steps.some(isExpectation) : isProved && !(proof.isMarked && idle);
  if (passes) return { status: "passed", ...pictures };
  const message = idle ? whyVacuous(idle) : "No expectation comes directly after an action.";
  return { status: "vacuous", problem: { cause: "check", step: idle?.number ?? 1, message }, ...pictures };
}

async function save(shots: Record<string, Buffer | undefined>, folder: string): Promise<Record<string, string>> {
  await mkdir(folder, { recursive: true });
  const id = randomUUID();
  const names: Record<string, string> = {};
  for (const [moment, bytes] of Object.entries(shots)) {
    if (!bytes) continue;
    names[moment] = `${id}-${moment}.jpg`;
    await writeFile(join(folder, names[moment]), bytes);
  }
  return names;
}
