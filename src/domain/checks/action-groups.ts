import { isEqual } from "ohash";
import { isStaging } from "./staging.ts";
import { type Action, type Expectation, isAction, isAside, isExpectation, type Step } from "./steps.ts";

/** An action with all that follows it up to the next action. Steps that come before any action make one too. */
export interface ActionGroup {
  /** The number of its first step. */
  number: number;
  steps: Step[];
  action: Action | undefined;
  expectations: Expectation[];
  /** It is marked `proves`. A mark on a step that only serves the action, such as a wait, counts for the action. */
  isProving: boolean;
}

/** Where a check's proof lies. Replay, the exported tests and the verdict all go by this. */
export interface Proof {
  /** If so, each of `groups` must prove something. If not, the first of them that does is the proof. */
  isMarked: boolean;
  groups: ActionGroup[];
  /** Nothing is marked, and no action could be the proof. */
  onlyLooks: boolean;
}

export const isMarked = (step: Step): boolean => isAction(step) && step.proves === true;

export function actionGroupsOf(steps: readonly Step[]): ActionGroup[] {
  const starts = steps.flatMap((step, index) => (index === 0 || (isAction(step) && !isAside(step)) ? [index] : []));
  return starts.map((start, index) => {
    const own = steps.slice(start, starts[index + 1]);
    return {
      number: start + 1,
      steps: own,
      action: own.filter(isAction).find((step) => !isAside(step)),
      expectations: own.filter(isExpectation),
      isProving: own.some(isMarked) && !own.some(isStaging),
    };
  });
}

export function proofOf(steps: readonly Step[]): Proof {
  const all = actionGroupsOf(steps);
  const marked = all.filter(({ isProving }) => isProving);
  if (marked.length > 0) return { isMarked: true, groups: marked, onlyLooks: false };
  const acting = all.filter(({ action }) => action !== undefined && action.do !== "goto" && !isStaging(action));
  const groups = acting.filter(({ expectations }) => expectations.length > 0);
  return { isMarked: false, groups, onlyLooks: acting.length === 0 };
}

const targetOf = (step: Step | undefined): unknown => (step && "target" in step ? step.target : undefined);

/** Actions that change where the user is, or who, and so are never part of what comes after them. */
const MOVES = ["goto", "reload", "back", "restart", "tab", "user", "mail", "resize", "open", "storage", "intercept"];

/**
 * The actions directly before a group's own that are the proof together with it, as the moves of a game are. Where the
 * check has marks, they are marked too. Where it has none, they repeat the action, or the check has just read
 * what it goes on to expect.
 */
export function leadUpTo(steps: readonly Step[], last: ActionGroup): ActionGroup[] {
  const earlier = actionGroupsOf(steps).filter(({ number }) => number < last.number);
  const endingRun = (joins: (group: ActionGroup, action: Action) => boolean): ActionGroup[] =>
    earlier.slice(
      earlier.findLastIndex((group) => !group.action || group.expectations.length > 0 || !joins(group, group.action)) +
        1,
    );
  if (last.expectations.length === 0) return [];
  if (last.isProving) return endingRun(({ isProving }) => isProving);
  if (MOVES.includes(last.action?.do ?? "")) return [];

  const run = endingRun((_, action) => !MOVES.includes(action.do));
  const wasRead = earlier
    .at(-run.length - 1)
    ?.steps.filter((step) => isExpectation(step) || isAside(step))
    .some((step) => targetOf(step) && last.expectations.some((later) => targetOf(later) === targetOf(step)));
  return wasRead ? run : repeatsOf(last, run);
}

/** The groups at the end of a run that do just what the last one does. */
export function repeatsOf(last: ActionGroup, run: ActionGroup[]): ActionGroup[] {
  return run.slice(run.findLastIndex(({ action }) => !isEqual(action, last.action)) + 1);
}

/** Several actions as one, with the expectations of the last. */
export function joined(lead: ActionGroup[], last: ActionGroup): ActionGroup {
  return { ...last, steps: [...lead, last].flatMap(({ steps }) => steps) };
}

export const isAboutAnswer = ({ expect }: Expectation): boolean => expect === "status" || expect === "json";

/** A call's answer does not exist before the call, so there is nothing to look at first. */
export const provesByAnswer = ({ action, expectations }: ActionGroup): boolean =>
  action?.do === "api" && expectations.some(isAboutAnswer);

export const expectsOfPage = ({ expectations }: ActionGroup): boolean =>
  expectations.some((step) => !isAboutAnswer(step) && step.expect !== "sql");
