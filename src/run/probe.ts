import { mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser } from "../browser/chromium.ts";
import type { AppSource } from "../domain/app.ts";
import { AppFailure, UsageError } from "../domain/errors.ts";
import type { Settings } from "../domain/settings.ts";
import type { Target } from "../domain/target.ts";
import { remove } from "../workspace/files.ts";
import { requireBrowser, requireGit, requireSandbox } from "./machine.ts";
import type { Invocation } from "./store.ts";
import { copiesOfTarget } from "./target.ts";
import { instanceCount } from "./workshop.ts";

export interface Probing extends Invocation {
  settings: Settings;
  signal: AbortSignal;
}

/** Lends `work` a browser and someone's app. It needs no model, and leaves nothing behind. */
export async function withTarget<Result>(
  target: Target,
  probing: Probing,
  work: (browser: Browser, source: AppSource) => Promise<Result>,
): Promise<Result> {
  const { settings, signal } = probing;
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "whetstone-")));
  const tools = async () => ({
    git: await requireGit(probing),
    host: { sandbox: await requireSandbox(probing, settings), cache: join(scratch, "cache"), environment: {}, signal },
  });
  const capacity = instanceCount(settings.instances);
  const copies = copiesOfTarget(target, {
    invocation: probing,
    snapshot: join(scratch, "code"),
    scratch,
    capacity,
    tools,
  });
  const [browser, source] = [requireBrowser(settings), copies.sourceOf("")];
  try {
    await Promise.allSettled([browser, source]);
    return await work(await browser, await source);
  } catch (error) {
    throw error instanceof AppFailure ? new UsageError(`The app does not start. ${error.message}`) : error;
  } finally {
    await (await browser.catch(() => undefined))?.close();
    await remove(scratch);
  }
}
