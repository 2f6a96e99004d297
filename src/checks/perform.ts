import { setTimeout as sleep } from "node:timers/promises";
import { LATE, StepFailure, within } from "../browser/failure.ts";
import { isAtRest, patiently } from "../browser/patience.ts";
import type { BrowserSession } from "../browser/session.ts";
import { CALM } from "../browser/settle.ts";
import { type ActionGroup, actionGroupsOf, expectsOfPage, provesByAnswer } from "../domain/checks/action-groups.ts";
import { type Action, type Expectation, isAction, isAside, type Step } from "../domain/checks/steps.ts";
import { readOnlyNotice } from "../domain/settings/target.ts";
import { explain, type Problem } from "./explain.ts";
import { act } from "./steps/actions.ts";
import { judge, verify } from "./steps/expectations.ts";
import { refuseChange } from "./steps/read-only.ts";
import { TEMPO_MS } from "./steps/tempo.ts";
import { isRelative, snapshotFor, type VisualSnapshot } from "./steps/visual.ts";

export interface Watcher {
  /** The group before has passed, and nothing of this one is done yet. */
  onGroup?(group: ActionGroup): Promise<void>;
  /** Leaves this group's action out, and gives the milliseconds to let pass in its place. */
  omits?(group: ActionGroup): number | undefined;
  /** Whether to find out if this group proves something. */
  tests(group: ActionGroup): boolean;
  /** The page is at rest before a tested action, where at least one of its expectations is still false. */
  onBefore?(group: ActionGroup): Promise<void>;
  /** A tested group has passed. */
  onTested?(group: ActionGroup, proves: boolean): Promise<void>;
  onPassed?(group: ActionGroup): Promise<void>;
  onStep?(step: Step, number: number): void;
}

const IDLE_MS = 400;
const STEP_MS = 150_000;

/** Performs steps until one fails, and gives that one's problem. Replay and the roles' tool both run on this. */
export async function perform(
  session: BrowserSession,
  steps: readonly Step[],
  watcher?: Watcher,
): Promise<Problem | undefined> {
  let number = 1;
  let writesBefore = 0;
  try {
    for (const group of actionGroupsOf(steps)) {
      number = group.number;
      if (watcher?.onGroup) await bounded(session, watcher.onGroup(group));
      const isTested = Boolean(watcher?.tests(group));
      const proves = isTested && (await bounded(session, isAnyFalse(session, group)));
      if (proves && watcher?.onBefore) await bounded(session, watcher.onBefore(group));
      const baselines = await bounded(session, snapshotsFor(session, group));
      writesBefore = session.pageLog.blockedWrites.length;
      armDialog(session, group);
      for (const [index, written] of group.steps.entries()) {
        number = group.number + index;
        session.assertOpen();
        const step = session.values.fill(written);
        const work = isAction(step)
          ? performAction(session, step, watcher?.omits?.(group))
          : verify(session, step, baselines.get(written));
        await (isAction(step) && step.do === "restart" ? work : bounded(session, work));
        watcher?.onStep?.(step, number);
      }
      // The page may show a change that it only hoped to make.
      const write = session.pageLog.blockedSince(writesBefore);
      if (proves && write) throw new StepFailure("blocked", readOnlyNotice(write));
      if (isTested) await watcher?.onTested?.(group, proves);
      await watcher?.onPassed?.(group);
    }
    return undefined;
  } catch (error) {
    return explain(session, error, number, writesBefore);
  }
}

/** Some of Playwright's calls never return from a page that hangs. */
async function bounded<T>(session: BrowserSession, work: Promise<T>): Promise<T> {
  for (const deadline = Date.now() + STEP_MS; Date.now() < deadline; ) {
    const result = await within(1000, work);
    if (result !== LATE) return result;
    session.assertOpen();
    const early = await Promise.race([work.then((value) => ({ value })), session.assertAlive()]);
    if (early) return early.value;
  }
  throw new StepFailure("app", `The step did not end within ${STEP_MS / 1000} s.`);
}

async function performAction(session: BrowserSession, step: Action, omittedMs?: number): Promise<void> {
  if (isAside(step)) return void (await act(session, step));
  await refuseChange(session, step);
  session.pageLog.dialogs = [];
  session.pageLog.downloads = [];
  session.action.beganAt = Date.now();
  await (omittedMs === undefined ? act(session, step) : sleep(omittedMs));
  session.action.endedAt = Date.now();
  if (step.do !== "api") await session.settle(CALM.step);
}

/** A dialog stops the page until it is answered, so the answer must be ready whether written before or after. */
function armDialog(session: BrowserSession, { steps }: ActionGroup): void {
  const answers = steps.filter(isAction).filter((action) => action.do === "dialog");
  session.pageLog.prepareAnswers(session.values.fill(answers));
}

async function snapshotsFor(session: BrowserSession, group: ActionGroup): Promise<Map<Step, VisualSnapshot>> {
  const baselines = new Map<Step, VisualSnapshot>();
  for (const step of group.action ? group.expectations.filter(isRelative) : []) {
    if (baselines.size === 0) await session.settle(CALM.look);
    baselines.set(step, await patiently(session, () => snapshotFor(session, session.values.fill(step))));
  }
  return baselines;
}

/** Whether any of a group's expectations is false before its action, so that the action has something to prove. */
export async function isAnyFalse(session: BrowserSession, group: ActionGroup): Promise<boolean> {
  if (!group.action) return false;
  if (provesByAnswer(group)) return true;
  if (expectsOfPage(group)) await session.page();
  await session.settle(CALM.proof);
  const baselines = await snapshotsFor(session, group);

  // What moves or sounds by itself is not the action's doing, so those get a while to do it.
  session.pageLog.dialogs = [];
  session.pageLog.downloads = [];
  session.action = { beganAt: Date.now(), endedAt: Date.now() };
  const needsTime = baselines.size > 0 || group.expectations.some(({ expect }) => expect === "sound");
  if (needsTime) await sleep(Math.max(IDLE_MS, durationOf(group)));
  if (group.expectations.some(({ expect }) => expect === "tempo")) await sleep(TEMPO_MS);

  // A value that is captured only after the action would make anything false before it.
  const captured = group.steps.filter(isAction).flatMap((step) => (step.do === "capture" ? [step.as] : []));
  const isReadable = (step: Expectation): boolean =>
    !captured.some((name) => new RegExp(`\\$\\{${name}\\b`).test(JSON.stringify(step)));
  for (const step of group.expectations.filter(isReadable)) {
    try {
      if (!(await judge(session, session.values.fill(step), baselines.get(step))).holds) return true;
    } catch (error) {
      if (error instanceof StepFailure && error.blame === "app") throw error;
      return true;
    }
  }
  // To watch whether it lasts would use up what the action is to stop. On a page that is not at rest, the control tells.
  const lastsMs = Math.max(0, ...group.expectations.map((step) => step.for ?? 0));
  return lastsMs > 0 && !(await isAtRest(session, Date.now() + lastsMs));
}

function durationOf({ steps }: ActionGroup): number {
  return steps.filter(isAction).reduce((sum, step) => sum + ("ms" in step ? (step.ms ?? 0) : 0), 0);
}

export function whyVacuous(group: ActionGroup): string {
  return group.expectations.length === 0
    ? "No expectation comes directly after the action under test. If several actions in a row are the proof, mark each."
    : "Every expectation directly after the action under test was already true before it.";
}
