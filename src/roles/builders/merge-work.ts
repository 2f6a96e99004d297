import { z } from "zod";
import { Conflict, type Task } from "../../domain/spec/task.ts";
import type { EventOf } from "../../domain/state/events.ts";
import { oneLine } from "../../domain/util/text.ts";
import { recordSetAside, whileWriting } from "../../workspace/user-changes.ts";
import { announce, type BuildContext } from "../context.ts";
import { type Builder, baseOf, commitAll, updateCopy, whyCopyFails } from "./copy.ts";

/** What the builder must mend before its work can be merged. */
export const Obstacles = z.object({ conflicts: z.array(Conflict), startFailure: z.string().optional() });
export type Obstacles = z.infer<typeof Obstacles>;

/**
 * Merges the workspace into a builder's copy and, if the result has no conflict and starts, puts it in the workspace.
 * Returns null once it is there. The caller lets only one builder do this at a time.
 */
export function mergeWork(builder: Builder, key: string, task: Task, isFinished: boolean): Promise<Obstacles | null> {
  const { history, journal, main } = builder;
  const { checkpoints } = builder.workspace;
  return journal.step(key, Obstacles.nullable(), async () => {
    for (let pass = 1; !history.builders.merges.some((merge) => merge.key === key); pass++) {
      announce(main, `merging the work of builder ${builder.number}`);
      const obstacles = await obstaclesIn(builder, await updateCopy(builder, `${key}/update-${pass}`));
      if (obstacles) return obstacles;
      const work = await checkpoints.save();
      const finished = isFinished ? task.criteria : [];
      const merged = { key, builder: builder.number, title: task.title, work, finished };
      await main.withWorkspace(() => whileWriting(main.workspace, () => putInWorkspace(builder, merged)));
    }
    return null;
  });
}

/** Does nothing where the work conflicts with what the user has edited since the copy was updated. */
async function putInWorkspace(
  builder: Builder,
  merged: Omit<EventOf<"merged">, "type" | "at" | "from" | "to">,
): Promise<void> {
  const { checkpoints } = builder.main.workspace;
  const from = await checkpoints.save();
  const sides = { base: baseOf(builder) ?? from, own: merged.work, other: from };
  const { checkpoint: to, conflicts } = await checkpoints.merge(sides);
  if (conflicts.length > 0) return;
  builder.journal.append({ type: "merged", ...merged, from, to });
  await write(builder.main, { ...merged, from, to }, from);
}

async function obstaclesIn(builder: Builder, conflicts: Conflict[]): Promise<Obstacles | undefined> {
  const { checkpoints } = builder.workspace;
  const merged = await checkpoints.save();
  const found = await checkpoints.unresolvedIn(merged);
  // A project may have files of its own that only look like conflicts.
  const before = found.length > 0 ? await checkpoints.unresolvedIn(baseOf(builder) ?? merged) : [];
  const left = found.filter(({ path }) => ![...before, ...conflicts].some((each) => each.path === path));
  if (left.length > 0 || conflicts.some(({ kind }) => kind !== "lock")) return { conflicts: [...conflicts, ...left] };
  const startFailure = await whyCopyFails(builder);
  if (!startFailure && conflicts.length === 0) return undefined;
  // Most installs bring a lock file up to date by themselves.
  const renewed = await checkpoints.changes(merged, await checkpoints.save());
  const stale = conflicts.filter(({ path }) => !renewed.includes(path));
  return startFailure || stale.length > 0 ? { conflicts: stale, startFailure } : undefined;
}

/** Completes a merge that a crash or a fault cut short. It must come before any other use of the workspace. */
export async function finishLastMerge(main: BuildContext): Promise<void> {
  const { builders, steps } = main.history;
  const last = builders.merges.at(-1);
  if (!last || steps.has(last.key)) return;
  await whileWriting(main.workspace, async () => write(main, last, await main.workspace.checkpoints.save()));
}

/** Touches only the files that the merge changes, and none that the user has edited since. `saved` is the workspace now. */
async function write(
  main: BuildContext,
  { from, to, title }: Pick<EventOf<"merged">, "from" | "to" | "title">,
  saved: string,
): Promise<void> {
  const { checkpoints } = main.workspace;
  const edits = (await checkpoints.changes(from, saved)).filter((path) => main.history.ledger.handEdits.includes(path));
  const changed = new Set((await checkpoints.changes(from, to)).filter((path) => !edits.includes(path)));
  if (changed.size === 0) return;
  let overwritten: string[] = [];
  const replaced = await checkpoints.restore(to, {
    keep: (path) => !changed.has(path),
    onSetAside: (_, files) => (overwritten = files),
  });
  // A merge loses nothing that a checkpoint holds. An ignored file, or one with a secret, is another matter.
  const unsaved = (await checkpoints.changes(saved, replaced)).filter((path) => overwritten.includes(path));
  if (unsaved.length > 0) recordSetAside(main.journal)(replaced, unsaved);
  await commitAll(main, "generator", oneLine(title, 72));
}

/** Work that cannot be merged stays in the copy for the builder's next task. `whetstone restore` can bring it out. */
export async function setAsideUnmerged(builder: Builder): Promise<void> {
  const { checkpoints } = builder.workspace;
  const work = await checkpoints.save();
  const files = await checkpoints.changes(baseOf(builder) ?? work, work);
  if (files.length > 0) builder.journal.append({ type: "set-aside", checkpoint: work, files, builder: builder.number });
}
