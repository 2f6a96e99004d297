import { mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CleanCopies } from "../../app/clean-copies.ts";
import { Postgres } from "../../app/database/postgres.ts";
import type { App } from "../../domain/ports/app.ts";
import type { History } from "../../domain/state/history.ts";
import { AppFailure, UsageError } from "../../domain/util/errors.ts";
import { cacheFolder, checkpointsFolder } from "../../journal/run-folder.ts";
import { Checkpoints } from "../../workspace/checkpoints.ts";
import { remove } from "../../workspace/files.ts";
import { openMachine } from "../preflight/machine.ts";
import type { Invocation } from "../store/store.ts";

export type RoundApp = Pick<App, "url" | "stop">;

/**
 * Runs a round's app for a person to try, as QA would: from its checkpoint, in the sandbox, with fresh data and no
 * model. The workspace and the run are left alone, so the run may be going on.
 */
export async function openRoundApp(
  { signal, ...invocation }: Invocation & { signal: AbortSignal },
  { runDir, history }: { runDir: string; history: History },
  round: number,
): Promise<RoundApp> {
  const checkpoint = history.start.target ? undefined : history.ledger.rounds[round - 1]?.checkpoint;
  if (!checkpoint) throw new UsageError(`This run has built no app in round ${round}.`);
  const { git, sandbox, app } = await openMachine(invocation, history.settings, { browser: false, toolchain: false });
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "whetstone-round-")));
  const postgres = new Postgres(sandbox, scratch, invocation.env.PATH);
  const clear = (): Promise<void> => postgres.stop().then(() => remove(scratch));
  try {
    const host = { sandbox, cache: cacheFolder(runDir), environment: app.environment, postgres, signal };
    const copies = new CleanCopies(host, Checkpoints.existing(git, checkpointsFolder(runDir)), scratch, 1);
    const instance = await (await copies.sourceOf(checkpoint)).launch();
    // The port may be one that only the app's own network has.
    const port = await instance.network?.portFor({ name: "localhost", port: Number(new URL(instance.url).port) });
    return { url: `http://localhost:${port}`, stop: () => instance.stop().finally(clear) };
  } catch (error) {
    await clear();
    if (!(error instanceof AppFailure)) throw error;
    throw new UsageError(`The app of round ${round} does not start. ${app.mask.text(error.message)}`);
  }
}
