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
      isProving: own.some(isMarked),
    };
  });
}

export function proofOf(steps: readonly Step[]): Proof {
  const all = actionGroupsOf(steps);
  const marked = all.filter(({ isProving }) => isProving);
  if (marked.length > 0) return { isMarked: true, groups: marked, onlyLooks: false };
  const acting = all.filter(({ action }) => action !== undefined && action.do !== "goto");
  const groups = acting.filter(({ expectations }) => expectations.length > 0);
  return { isMarked: false, groups, onlyLooks: acting.length === 0 };
}

const isAboutAnswer = ({ expect }: Expectation): boolean => expect === "status" || expect === "json";

/** A call's answer does not exist before the call, so there is nothing to look at first. */
export const provesByAnswer = ({ action, expectations }: ActionGroup): boolean =>
  action?.do === "api" && expectations.some(isAboutAnswer);

export const expectsOfPage = ({ expectations }: ActionGroup): boolean =>
  expectations.some((step) => !isAboutAnswer(step) && step.expect !== "sql");
