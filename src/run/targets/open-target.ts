import { mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { Postgres } from "../../app/database/postgres.ts";
import type { Browser } from "../../browser/engine/chromium.ts";
import type { AppSource } from "../../domain/ports/app.ts";
import type { Settings } from "../../domain/settings/settings.ts";
import type { Target } from "../../domain/settings/target.ts";
import { AppFailure, NoStart } from "../../domain/util/errors.ts";
import type { RefusedHost } from "../../sandbox/network/outside.ts";
import { remove } from "../../workspace/files.ts";
import type { AppSettings } from "../input/app-settings.ts";
import { instanceCount } from "../open-context.ts";
import { requireGit } from "../preflight/git.ts";
import { requireBrowser, requireSandbox } from "../preflight/machine.ts";
import type { Invocation } from "../store/store.ts";
import { copiesOfTarget, type TargetParts } from "./target.ts";

export interface TargetOptions extends Invocation {
  settings: Settings;
  app: AppSettings;
  signal: AbortSignal;
  onRefused?(refused: RefusedHost): void;
  /** Told how a folder with no manifest is started. By default that goes to standard error. */
  onGuess?(text: string): void;
  onStarted?: TargetParts["onStarted"];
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
  options: TargetOptions,
  work: (browser: Browser, source: AppSource) => Promise<Result>,
): Promise<Result> {
  const { browser, source, close } = await openTarget(target, options);
  try {
    return await work(browser, source);
  } catch (error) {
    throw explained(error, options);
  } finally {
    await close();
  }
}

/** Starts a browser, and installs a copy of the app as it now is. `cache` keeps downloads for the next copy. */
export async function openTarget(target: Target, options: TargetOptions, cache?: string): Promise<OpenTarget> {
  const { settings, app, signal } = options;
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "whetstone-")));
  let postgres: Postgres | undefined;
  const tools: TargetParts["tools"] = async () => {
    const sandbox = await requireSandbox(options, settings, app);
    sandbox.outside.onRefused = (refused) => options.onRefused?.(refused);
    postgres ??= new Postgres(sandbox, scratch, options.env.PATH);
    return {
      git: await requireGit(options),
      host: {
        sandbox,
        cache: cache ?? join(scratch, "cache"),
        environment: app.environment,
        postgres,
        signal,
        restrictsPage: settings.restrictPage,
      },
    };
  };
  const capacity = instanceCount(settings.instances);
  const browser = requireBrowser(settings, app);
  const copies = copiesOfTarget(target, {
    invocation: options,
    snapshot: join(scratch, "code"),
    scratch,
    capacity,
    tools,
    browser: () => browser,
    onStarted: options.onStarted,
    say: (text) => (options.onGuess ?? console.error)(stripVTControlCharacters(app.mask.text(text))),
  });
  const source = copies.sourceOf("");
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
    throw explained(error, options);
  }
}

export function explained(error: unknown, { app }: Pick<TargetOptions, "app">): unknown {
  if (error instanceof Error && app.mask.found(error.message).length > 0) error.message = app.mask.text(error.message);
  return error instanceof AppFailure ? new NoStart(error.message) : error;
}
