import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { quote } from "shell-quote";
import { z } from "zod";
import { LiveApp } from "../../app/live-app.ts";
import { builderName, Conflict } from "../../domain/spec/task.ts";
import { AppFailure } from "../../domain/util/errors.ts";
import { inAppGit } from "../../workspace/app-git.ts";
import { copyDependencies } from "../../workspace/dependencies.ts";
import { remove } from "../../workspace/files.ts";
import { noticeUserChanges } from "../../workspace/user-changes.ts";
import type { BuildContext } from "../context.ts";
import { clearHalfWritten } from "../half-written.ts";

/** What a builder is given: the generator's context, with its own copy as the workspace. */
export interface Builder extends BuildContext {
  number: number;
  /** The run's own context, whose workspace the builder's work is merged into. */
  main: SharedContext;
}

/** The run's own context while builders work. */
export interface SharedContext extends BuildContext {
  /** Lets one builder at a time read or write the workspace. */
  withWorkspace<Result>(work: () => Promise<Result>): Promise<Result>;
}

export const buildersFolder = (liveDir: string): string => join(liveDir, "builders");

/** A copy lasts for the whole run, and so does any work in it that is not merged yet. `start` is what a new one holds. */
export async function openBuilder(main: SharedContext, number: number, start: string): Promise<Builder> {
  const folder = join(buildersFolder(main.workspace.liveDir), String(number));
  const dir = join(folder, "app");
  const checkpoints = main.workspace.checkpoints.ofCopy(dir);
  if (existsSync(dir)) {
    await clearHalfWritten({ checkpoints, dir });
  } else {
    // A copy appears whole or not at all, since a missing file would be merged as a deletion.
    const draft = join(folder, "draft");
    await remove(draft);
    await main.workspace.checkpoints.extract(main.history.builders.copies.get(number)?.checkpoint ?? start, draft);
    await main.testBed.copies
      .withInstalled?.(start, (installed) => copyDependencies(installed, draft, dir))
      .catch((error: unknown) => {
        if (!(error instanceof AppFailure)) throw error;
      });
    await rename(draft, dir);
  }
  const workspace = { ...main.workspace, builder: number, dir, checkpoints, liveDir: join(folder, "running") };
  return { ...main, workspace, number, main };
}

/** The checkpoint of the workspace that the builder's copy was last merged with. */
export const baseOf = ({ history, number }: Builder): string | undefined => history.builders.copies.get(number)?.base;

/** Merges what the workspace now holds into the builder's copy. Call it only while the builder's agent is stopped. */
export function updateCopy(builder: Builder, key: string): Promise<Conflict[]> {
  const { history, journal, workspace, main, number } = builder;
  return journal.step(key, z.array(Conflict), async () => {
    const own = await workspace.checkpoints.save();
    let update = history.builders.copies.get(number);
    if (update?.key !== key) {
      const other = await main.withWorkspace(async () => {
        await noticeUserChanges(main.workspace);
        return main.workspace.checkpoints.save();
      });
      const merge = await workspace.checkpoints.merge({ base: baseOf(builder) ?? own, own, other });
      journal.append({ type: "copy-updated", key, builder: number, base: other, ...merge });
      update = history.builders.copies.get(number);
    }
    if (update && update.checkpoint !== own) {
      await workspace.checkpoints.restore(update.checkpoint);
      // Its data was made for the tables as they were.
      await remove(workspace.liveDir);
      await commitAll(builder, builderName(number), "Take in the work of the other builders");
    }
    return update?.conflicts ?? [];
  });
}

/** Commits to the folder's own repository, which only serves whoever reads its log. */
export async function commitAll({ workspace, agents }: BuildContext, home: string, message: string): Promise<void> {
  const commit = quote(["git", "-c", "core.hooksPath=/dev/null", "commit", "-q", "--no-gpg-sign", "-m", message]);
  const script = `[ -e .git ] || git init -q -b main; git add -A && ${commit}`;
  await inAppGit(workspace.sandbox, workspace.dir, agents.homeOf(home), script);
}

/** Installs what is new in the copy and starts it from fresh data. Returns the log if it does not come up. */
export async function whyCopyFails({ workspace }: Builder): Promise<string | undefined> {
  const network = await workspace.sandbox.openNetwork("agent");
  const app = new LiveApp(workspace.host, workspace.dir, workspace.liveDir, network);
  try {
    await app.start(true);
    return undefined;
  } catch (error) {
    if (error instanceof AppFailure) return error.message;
    throw error;
  } finally {
    await app.stop().finally(() => network.close());
  }
}
