import pLimit, { type LimitFunction } from "p-limit";
import { z } from "zod";
import { whyNoStart } from "../../app/clean-copies.ts";
import { nextTask, tasksOf } from "../../domain/qa/sharing.ts";
import { isEarlier } from "../../domain/spec/spec.ts";
import { builderName, Task, USUAL_BUILDERS } from "../../domain/spec/task.ts";
import type { EventOf } from "../../domain/state/events.ts";
import { roundInWorkspace } from "../../domain/state/ledger.ts";
import { verdictOfRound } from "../../domain/state/status.ts";
import { Paused } from "../../domain/util/errors.ts";
import { handoverMarkdown, paragraphs, section } from "../../domain/views/documents.ts";
import { noticeUserChanges, requireDataHidden } from "../../workspace/user-changes.ts";
import { type BuildContext, currentRound, currentSpec } from "../context.ts";
import { whyUnfit } from "../gates/gates.ts";
import { keepingEarlierChecks } from "../generator/earlier-checks.ts";
import { laySkeletonOnce, runGenerator } from "../generator/run-generator.ts";
import { builderValues, handEditsText, taskValues } from "../generator/tasks.ts";
import { checkpointWork } from "../generator/tools.ts";
import { adoptOwnTests } from "../own-tests.ts";
import { openBuilder, type SharedContext, updateCopy } from "./copy.ts";
import { finishLastMerge, mergeWork, setAsideUnmerged } from "./merge-work.ts";
import { obstaclesText, taskText } from "./tasks.ts";

/** The task itself, and then the conflicts of each merge. Others go on merging meanwhile, so new ones can arise. */
const MOST_TRIES = 5;

const Sharing = z.object({ start: z.string(), tasks: z.array(Task) });

interface SharedRound extends z.infer<typeof Sharing> {
  key: string;
  /** One merge at a time, so that what was seen to start is what the workspace gets. */
  mergeQueue: LimitFunction;
}

const builderCount = ({ history }: BuildContext): number => history.settings.builders ?? USUAL_BUILDERS;
const limitOf = ({ agents, history }: BuildContext) => agents.limit(history.settings.parts.evaluator);
const isHandedOver = ({ history }: BuildContext, key: string): boolean =>
  history.ledger.handovers.some((each) => each.key === key);

/** A repository is its own foundation, and a single feature needs none. */
export async function layFoundation(context: BuildContext, key: string): Promise<void> {
  await context.journal.step(key, z.null(), async () => {
    const features = currentSpec(context).features.filter((feature) => !isEarlier(feature));
    if (context.history.start.repository || features.length < 2) return null;
    const values = { ...builderValues(context), builders: String(builderCount(context)) };
    const task = paragraphs(context.say("generator-foundation", values), handEditsText(context));
    await runGenerator(context, { key, system: "generator", task, moreTools: [] });
    const limit = limitOf(context);
    if (limit && !isHandedOver(context, key)) throw new Paused(limit.message);
    return null;
  });
}

/** Has builders do the open round's work, and leaves the merged result in the workspace. False if it is one generator's. */
export async function shareOut(context: BuildContext, key: string): Promise<boolean> {
  const sharing = await context.journal.step(`${key}/tasks`, Sharing, () => cutIntoTasks(context));
  if (sharing.tasks.length === 0) return false;
  await finishLastMerge(context);
  const lock = pLimit(1);
  const shared: SharedContext = {
    ...context,
    withWorkspace: (work) => lock(() => finishLastMerge(context).then(work)),
  };
  requireDataHidden(context.workspace);
  await adoptOwnTests(context);
  await keepingEarlierChecks(context.workspace, async () => {
    await runTasks(shared, { ...sharing, key, mergeQueue: pLimit(1) });
    await completeMerged(context, `${key}/merged`);
  });
  const { handover, number } = currentRound(context);
  if (handover) context.exchange.publish(`round-${number}/handover.md`, handoverMarkdown(handover));
  return true;
}

async function cutIntoTasks(context: BuildContext): Promise<z.infer<typeof Sharing>> {
  const { history } = context;
  await laySkeletonOnce(context);
  await noticeUserChanges(context.workspace);
  const start = await context.workspace.checkpoints.save();
  const last = roundInWorkspace(history.ledger);
  // Every builder would mend the same fault.
  const isBroken = last ? last.startFailure : await whyNoStart(context.testBed.copies, start);
  const { number, stage } = currentRound(context);
  const verdict = verdictOfRound(history, { number, reviewed: false, ...last, stage });
  const work = { spec: currentSpec(context), verdict, thresholds: history.settings.thresholds };
  const tasks = isBroken ? [] : tasksOf({ ...work, state: history.builders, builders: builderCount(context) });
  context.journal.append({ type: "work-shared", tasks });
  return { start, tasks };
}

/** After a failure no task is begun, and the failure is thrown once those under way have ended. */
async function runTasks(context: SharedContext, round: SharedRound): Promise<void> {
  const { history, journal } = context;
  const running = new Map<number, Promise<unknown>>();
  const failures: unknown[] = [];
  const noteFailure = (error: unknown): void => void failures.push(error);
  const takenAs = ({ id }: Task): EventOf<"task-taken"> | undefined =>
    history.builders.taken.find(({ key, task }) => task.id === id && key.startsWith(`${round.key}/`));

  function next(): EventOf<"task-taken"> | undefined {
    if (failures.length > 0 || running.size >= builderCount(context)) return undefined;
    const open = round.tasks.filter((task) => !history.steps.has(takenAs(task)?.key ?? ""));
    const interrupted = open.map(takenAs).find((taken) => taken && !running.has(taken.builder));
    if (interrupted || limitOf(context)) return interrupted;
    const waiting = open.filter((task) => !takenAs(task));
    const chosen = nextTask(waiting, open, [...running.keys()]);
    if (!chosen) return undefined;
    const key = `${round.key}/${builderName(chosen.builder)}/${chosen.task.id}`;
    journal.append({ type: "task-taken", key, ...chosen });
    return takenAs(chosen.task);
  }

  function beginAll(): void {
    for (let taken = next(); taken; taken = next()) {
      const { builder } = taken;
      const work = runTask(context, round, taken).catch(noteFailure);
      running.set(
        builder,
        work.then(() => running.delete(builder)),
      );
    }
  }

  for (;;) {
    try {
      beginAll();
    } catch (error) {
      noteFailure(error);
    }
    if (running.size === 0) break;
    await Promise.race(running.values());
  }
  if (failures.length > 0) throw failures[0];
}

function runTask(context: SharedContext, round: SharedRound, taken: EventOf<"task-taken">): Promise<null> {
  const { journal } = context;
  const { key, task } = taken;
  return journal.step(key, z.null(), async () => {
    const builder = await openBuilder(context, taken.builder, round.start);
    const conflicts = await updateCopy(builder, `${key}/update`);
    let text = taskText(context, taken, round.tasks, conflicts);
    let isFinished = false;
    for (let count = 1; count <= MOST_TRIES; count++) {
      const handedOver = await converse(builder, `${key}/try-${count}`, text);
      isFinished ||= handedOver;
      const obstacles = await round.mergeQueue(() => mergeWork(builder, `${key}/merge-${count}`, task, isFinished));
      if (!obstacles) return null;
      if (!handedOver) break;
      text = obstaclesText(context, task, obstacles);
    }
    await setAsideUnmerged(builder);
    return null;
  });
}

/** Says whether it ended with a handover. Where the money for building runs out, what there is goes on to QA. */
function converse(context: BuildContext, key: string, task: string): Promise<boolean> {
  return context.journal.step(key, z.boolean(), async () => {
    await runGenerator(context, { key, system: "generator", task, moreTools: [] }).catch((error: unknown) => {
      const isReserve = error instanceof Paused && limitOf(context)?.kind === "reserve";
      if (!isReserve || context.testBed.signal.aborted) throw error;
    });
    return isHandedOver(context, key);
  });
}

/** What is no single builder's falls to the generator: a merged app that does not start when clean, and new notes. */
async function completeMerged(context: BuildContext, key: string): Promise<void> {
  const { notes, ledger } = context.history;
  if (limitOf(context)) return;
  const failure = await whyUnfit(context, await checkpointWork(context));
  if (!failure && notes.length <= ledger.notesApplied) return;
  const task = paragraphs(
    context.say("generator-merged", taskValues(context)),
    section("A clean copy does not start", failure),
    handEditsText(context),
  );
  await converse(context, key, task);
}
