import { mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CleanCopies } from "../../app/clean-copies.ts";
import { Postgres } from "../../app/database/postgres.ts";
import type { App, AppSource } from "../../domain/ports/app.ts";
import type { History } from "../../domain/state/history.ts";
import { AppFailure, UsageError } from "../../domain/util/errors.ts";
import { cacheFolder, checkpointsFolder } from "../../journal/run-folder.ts";
import { Checkpoints } from "../../workspace/checkpoints.ts";
import { remove } from "../../workspace/files.ts";
import { openMachine } from "../preflight/machine.ts";
import type { Invocation } from "../store/store.ts";

export interface RoundSource {
  launch: AppSource["launch"];
  /** Gives a failure of the app as an error for its user. */
  explain(error: unknown): never;
  /** The caller first stops each instance that it launched. */
  close(): Promise<void>;
}

/**
 * Installs a round's app as QA would: from its checkpoint, in the sandbox, with no model. The workspace and the run
 * are left alone, so the run may be going on.
 */
export async function installRound(
  { signal, ...invocation }: Invocation & { signal: AbortSignal },
  { runDir, history }: { runDir: string; history: History },
  round: number,
): Promise<RoundSource> {
  const checkpoint = history.start.target ? undefined : history.ledger.rounds[round - 1]?.checkpoint;
  if (!checkpoint) throw new UsageError(`This run has built no app in round ${round}.`);
  const { git, sandbox, app } = await openMachine(invocation, history.settings, { browser: false, toolchain: false });
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "whetstone-round-")));
  const postgres = new Postgres(sandbox, scratch, invocation.env.PATH);
  const close = (): Promise<void> => postgres.stop().then(() => remove(scratch));
  function explain(error: unknown): never {
    if (!(error instanceof AppFailure)) throw error;
    throw new UsageError(`The app of round ${round} does not start. ${app.mask.text(error.message)}`);
  }
  const host = {
    sandbox,
    cache: cacheFolder(runDir),
    environment: app.environment,
    postgres,
    signal,
    restrictsPage: history.settings.restrictPage ?? true,
  };
  const copies = new CleanCopies(host, Checkpoints.existing(git, checkpointsFolder(runDir)), scratch, 1);
  const source = await copies.sourceOf(checkpoint).catch((error: unknown) => close().then(() => explain(error)));
  return { launch: () => source.launch().catch(explain), explain, close };
}

export type RoundApp = Pick<App, "url" | "restart" | "stop">;

/** Runs a round's app on fresh data, for a person to try. */
export async function openRoundApp(...given: Parameters<typeof installRound>): Promise<RoundApp> {
  const { launch, explain, close } = await installRound(...given);
  const instance = await launch().catch((error: unknown) => close().then(() => Promise.reject(error)));
  // The port may be one that only the app's own network has.
  const port = await instance.network?.portFor({ name: "localhost", port: Number(new URL(instance.url).port) });
  return {
    url: `http://localhost:${port}`,
    restart: () => instance.restart().catch(explain),
    stop: () => instance.stop().finally(close),
  };
}
