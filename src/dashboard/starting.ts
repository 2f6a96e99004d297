// Runs are started and resumed by the command itself, so that they outlive the dashboard.
import { homedir } from "node:os";
import { type History, hasNewWaivers } from "../domain/state/history.ts";
import { limitReached } from "../domain/state/limits.ts";
import { dollars } from "../domain/state/spend.ts";
import { UsageError } from "../domain/util/errors.ts";
import type { ActionOf, BuildChoices, NewBuild } from "../domain/views/dashboard-actions.ts";
import { modesOf } from "../modes/registry.ts";
import { ownStacksFolder } from "../run/input/materials.ts";
import { loadSettings } from "../run/input/settings.ts";
import type { Invocation } from "../run/store/store.ts";
import { ownStacksIn, STACK_NAMES } from "../workspace/stacks.ts";

/** Runs `whetstone` with these arguments and `--detach`, and gives the run's id once it is under way. */
export type Detach = (args: string[], stdin?: string) => Promise<string>;

/** A value follows its `=`, so it is never taken for a flag. */
function flags(values: Record<string, string | number | readonly string[] | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => [value || []].flat().map((each) => `--${name}=${each}`));
}

export function choicesFor(invocation: Invocation): BuildChoices {
  const { stack, mode, budget } = loadSettings(invocation, {});
  const modes = modesOf("build");
  return {
    stacks: [...new Set([stack, ...STACK_NAMES, ...ownStacksIn(ownStacksFolder(invocation.env))])],
    modes: [...new Set([...modes.filter((each) => each === mode), ...modes])],
    budget,
    cwd: invocation.cwd,
  };
}

function build(
  detach: Detach,
  { brief, budget, reviewPlan }: Omit<ActionOf<"follow-up">, "do">,
  more: string[],
): Promise<string> {
  if (!brief.trim()) throw new UsageError("The brief is empty.");
  const review = reviewPlan ? "--review-plan" : "--no-review-plan";
  return detach(["build", review, ...flags({ brief: "-", budget }), ...more], brief);
}

export function startBuild(detach: Detach, invocation: Invocation, wanted: NewBuild): Promise<string> {
  const { stack, mode } = wanted;
  // Any other stack would be a path, whose files say what to run.
  const { stacks } = choicesFor(invocation);
  if (!stacks.includes(stack))
    throw new UsageError(`There is no stack "${stack}". Choose one of: ${stacks.join(", ")}.`);
  const dir = wanted.dir.trim().replace(/^~(?=\/|$)/, () => invocation.env.HOME ?? homedir());
  return build(detach, wanted, flags({ dir, stack, mode }));
}

/** The app keeps the settings and the hosts that the user gave it. It is never let out of the sandbox from here. */
export function startFollowUp(detach: Detach, history: History, wanted: ActionOf<"follow-up">): Promise<string> {
  const { start, settings, ending } = history;
  if (start.target) throw new UsageError("This run only tested an app, so there is nothing to follow up.");
  if (!ending || ending.outcome === "paused") throw new UsageError("This run has not ended. Send it a note instead.");
  const granted = {
    "app-env": settings.appEnv,
    "allow-host": settings.allowHosts,
    "allow-service": settings.allowServices,
    "allow-origin": settings.allowOrigins,
  };
  return build(detach, wanted, flags({ dir: start.dir, ...granted }));
}

export function resume(
  detach: Detach,
  history: History,
  { budget, rounds, until }: ActionOf<"resume">,
): Promise<string> {
  requireMeans(history, { budget, until });
  return detach(["resume", history.start.id, ...flags({ budget, rounds, until })]);
}

/** Refuses limits under which the run would only pause again. */
function requireMeans(history: History, given: { budget?: number | undefined; until?: string | undefined }): void {
  const now = Date.now();
  const { spend, settings, ledger } = history;
  const { budget = settings.budget, until } = given;
  // The command reads a new deadline.
  const deadline = until ? undefined : history.deadline;
  if (deadline !== undefined && deadline <= now)
    throw new UsageError("The deadline has passed. Set a new one, or remove it.");
  // A waiver may let the run end with no more work.
  if (hasNewWaivers(history)) return;
  if (budget <= spend.usd) throw new UsageError(`It has spent ${dollars(spend.usd)}, so the cap must be above that.`);
  const buildsNext = Boolean(ledger.rounds.at(-1)?.reviewed) && !history.start.target && settings.parts.evaluator;
  const limit = limitReached({ ...history, deadline, settings: { ...settings, budget } }, now, buildsNext);
  if (limit) throw new UsageError(limit.message);
}
