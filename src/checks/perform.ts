import { setTimeout as sleep } from "node:timers/promises";
import { LATE, StepFailure, within } from "../browser/failure.ts";
import type { Session } from "../browser/session.ts";
import { CALM } from "../browser/settle.ts";
import { patiently } from "../browser/targets/locate.ts";
import { type Action, type Expectation, isAction, isAside, isExpectation, type Step } from "../domain/checks/steps.ts";
import { explain, type Problem } from "./explain.ts";
import { act } from "./steps/actions.ts";
import { judge, verify } from "./steps/expectations.ts";
import { type Baseline, baselineOf, isRelative } from "./steps/visual.ts";

/** An action with all that follows it up to the next action. Steps that come before any action make one too. */
export interface Move {
  /** The number of its first step. */
  number: number;
  steps: Step[];
  action: Action | undefined;
  expectations: Expectation[];
  isMarked: boolean;
}

export interface Watcher {
  /** Whether to find out if this move proves something. */
  tests(move: Move): boolean;
  /** The page is at rest before a tested action, where at least one of its expectations is still false. */
  onBefore?(move: Move): Promise<void>;
  /** A tested move has passed. */
  onTested?(move: Move, proves: boolean): Promise<void>;
  onStep?(step: Step, number: number): void;
}

const IDLE_MS = 400;
const STEP_MS = 150_000;

export function movesOf(steps: readonly Step[]): Move[] {
  const starts = steps.flatMap((step, index) => (index === 0 || (isAction(step) && !isAside(step)) ? [index] : []));
  return starts.map((start, index) => {
    const own = steps.slice(start, starts[index + 1]);
    return {
      number: start + 1,
      steps: own,
      action: own.filter(isAction).find((step) => !isAside(step)),
      expectations: own.filter(isExpectation),
      isMarked: own.some((step) => isAction(step) && step.proves),
    };
  });
}

/** Performs steps until one fails, and gives that one's problem. Replay and the roles' tool both run on this. */
export async function perform(
  session: Session,
  steps: readonly Step[],
  watcher?: Watcher,
): Promise<Problem | undefined> {
  let number = 1;
  try {
    for (const move of movesOf(steps)) {
      number = move.number;
      const isTested = Boolean(watcher?.tests(move));
      const proves = isTested && (await bounded(session, isAnyFalse(session, move)));
      if (proves) await watcher?.onBefore?.(move);
      const baselines = await bounded(session, baselinesOf(session, move));
      const writesBefore = session.happenings.blockedWrites.length;
      armDialog(session, move);
      for (const [index, written] of move.steps.entries()) {
        number = move.number + index;
        session.assertOpen();
        const step = session.values.fill(written);
        const work = isAction(step) ? performAction(session, step) : verify(session, step, baselines.get(written));
        await (isAction(step) && step.do === "restart" ? work : bounded(session, work));
        watcher?.onStep?.(step, number);
      }
      // The page may show a change that it only hoped to make.
      const write = session.happenings.blockedWrites[writesBefore];
      if (proves && write) throw new StepFailure("blocked", `${write} was not sent: the app is read-only here.`);
      if (isTested) await watcher?.onTested?.(move, proves);
    }
    return undefined;
  } catch (error) {
    return explain(session, error, number);
  }
}

/** Some of Playwright's calls never return from a page that hangs. */
async function bounded<T>(session: Session, work: Promise<T>): Promise<T> {
  for (const deadline = Date.now() + STEP_MS; Date.now() < deadline; ) {
    const result = await within(1000, work);
    if (result !== LATE) return result;
    session.assertOpen();
    const early = await Promise.race([work.then((value) => ({ value })), session.assertAlive()]);
    if (early) return early.value;
  }
  throw new StepFailure("app", `The step did not end within ${STEP_MS / 1000} s.`);
}

async function performAction(session: Session, step: Action): Promise<void> {
  if (isAside(step)) return void (await act(session, step));
  session.happenings.dialogs = [];
  session.happenings.downloads = [];
  session.action.beganAt = Date.now();
  await act(session, step);
  session.action.endedAt = Date.now();
  if (step.do !== "api") await session.settle(CALM.step);
}

/** A dialog stops the page until it is answered, so the answer must be ready whether written before or after. */
function armDialog(session: Session, { steps }: Move): void {
  const answers = steps.filter(isAction).filter((action) => action.do === "dialog");
  session.happenings.prepareAnswers(session.values.fill(answers));
}

async function baselinesOf(session: Session, move: Move): Promise<Map<Step, Baseline>> {
  const baselines = new Map<Step, Baseline>();
  for (const step of move.action ? move.expectations.filter(isRelative) : []) {
    if (baselines.size === 0) await session.settle(CALM.look);
    baselines.set(step, await patiently(session, () => baselineOf(session, session.values.fill(step))));
  }
  return baselines;
}

/** Whether any of a move's expectations is false before its action, so that the action has something to prove. */
async function isAnyFalse(session: Session, move: Move): Promise<boolean> {
  if (!move.action) return false;
  const onAnswer = (step: Expectation): boolean => step.expect === "status" || step.expect === "json";
  // A call's answer does not exist before the call.
  if (move.action.do === "api" && move.expectations.some(onAnswer)) return true;
  if (move.expectations.some((step) => !onAnswer(step) && step.expect !== "sql")) await session.page();
  await session.settle(CALM.proof);
  const baselines = await baselinesOf(session, move);

  // What moves or sounds by itself is not the action's doing, so those get a while to do it.
  session.happenings.dialogs = [];
  session.happenings.downloads = [];
  session.action = { beganAt: Date.now(), endedAt: Date.now() };
  const needsTime = baselines.size > 0 || move.expectations.some(({ expect }) => expect === "sound");
  if (needsTime) await sleep(Math.max(IDLE_MS, durationOf(move)));

  // A value that is captured only after the action would make anything false before it.
  const captured = move.steps.filter(isAction).flatMap((step) => (step.do === "capture" ? [step.as] : []));
  const isReadable = (step: Expectation): boolean =>
    !captured.some((name) => new RegExp(`\\$\\{${name}\\b`).test(JSON.stringify(step)));
  for (const step of move.expectations.filter(isReadable)) {
    try {
      if (!(await judge(session, session.values.fill(step), baselines.get(step))).holds) return true;
    } catch (error) {
      if (error instanceof StepFailure && error.blame === "app") throw error;
      return true;
    }
  }
  return false;
}

function durationOf({ steps }: Move): number {
  return steps.filter(isAction).reduce((sum, step) => sum + ("ms" in step ? (step.ms ?? 0) : 0), 0);
}

export function whyVacuous(move: Move): string {
  return move.expectations.length === 0
    ? "No expectation comes directly after the action under test."
    : "Every expectation directly after the action under test was already true before it.";
}
