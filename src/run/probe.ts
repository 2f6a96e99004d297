import { mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser } from "../browser/chromium.ts";
import type { AppSource } from "../domain/app.ts";
import { AppFailure, NoStart } from "../domain/errors.ts";
import type { Settings } from "../domain/settings.ts";
import type { Target } from "../domain/target.ts";
import { remove } from "../workspace/files.ts";
import { Postgres } from "../workspace/postgres.ts";
import type { AppSettings } from "./app-settings.ts";
import { requireGit } from "./git.ts";
import { requireBrowser, requireSandbox } from "./machine.ts";
import type { Invocation } from "./store.ts";
import { copiesOfTarget, type TargetParts } from "./target.ts";
import { instanceCount } from "./workshop.ts";

export interface Probing extends Invocation {
  settings: Settings;
  app: AppSettings;
  signal: AbortSignal;
}

export interface OpenTarget {
  browser: Browser;
  source: AppSource;
  /** The caller first stops each instance that it launched. */
  close(): Promise<void>;
}

/** Lends `work` a browser and someone's app. It needs no model, and leaves nothing behind. */
export async function withTarget<Result>(
  target: Target,
  probing: Probing,
  work: (browser: Browser, source: AppSource) => Promise<Result>,
): Promise<Result> {
  const { browser, source, close } = await openTarget(target, probing);
  try {
    return await work(browser, source);
  } catch (error) {
    throw explained(error, probing);
  } finally {
    await close();
  }
}

/** Starts a browser, and installs a copy of the app as it now is. `cache` keeps downloads for the next copy. */
export async function openTarget(target: Target, probing: Probing, cache?: string): Promise<OpenTarget> {
  const { settings, app, signal } = probing;
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "whetstone-")));
  let postgres: Postgres | undefined;
  const tools: TargetParts["tools"] = async () => {
    const sandbox = await requireSandbox(probing, settings);
    postgres ??= new Postgres(sandbox, scratch, probing.env.PATH);
    return {
      git: await requireGit(probing),
      host: { sandbox, cache: cache ?? join(scratch, "cache"), environment: app.environment, postgres, signal },
    };
  };
  const capacity = instanceCount(settings.instances);
  const copies = copiesOfTarget(target, {
    invocation: probing,
    snapshot: join(scratch, "code"),
    scratch,
    capacity,
    tools,
  });
  const [browser, source] = [requireBrowser(settings, app), copies.sourceOf("")];
  const close = async (): Promise<void> => {
    await (await browser.catch(() => undefined))?.close();
    await postgres?.stop();
    await remove(scratch);
  };
  try {
    await Promise.allSettled([browser, source]);
    return { browser: await browser, source: await source, close };
  } catch (error) {
    await close();
    throw explained(error, probing);
  }
}

export function explained(error: unknown, { app }: Pick<Probing, "app">): unknown {
  return error instanceof AppFailure ? new NoStart(app.mask.text(error.message)) : error;
}
