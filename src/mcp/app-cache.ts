import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Target } from "../domain/settings/target.ts";
import { secretsInUrl } from "../domain/util/secret-rules.ts";
import { type OpenTarget, openTarget, type TargetOptions } from "../run/targets/open-target.ts";
import { remove } from "../workspace/files.ts";
import { fingerprintOfApp } from "./app-fingerprint.ts";
import { Tab } from "./tab.ts";

export interface CachedApp extends OpenTarget {
  tab: Tab;
}

/** Holds the app under test between calls, and replaces the copy when the client has edited the original. */
export class AppCache {
  readonly #probing: Omit<TargetOptions, "signal">;
  readonly #folder = realpathSync(mkdtempSync(join(tmpdir(), "whetstone-mcp-")));
  #held?: CachedApp & { target: Target; version: string; stop: AbortController };
  #news?: string;

  constructor(probing: Omit<TargetOptions, "signal">) {
    this.#probing = probing;
  }

  /** Lends `work` the app as it now is. A cancelled call leaves nothing half done: the next starts from a new copy. */
  async with<Result>(target: Target, signal: AbortSignal, work: (held: CachedApp) => Promise<Result>): Promise<Result> {
    this.#probing.app.mask.add(secretsInUrl(target.location));
    const version = await this.#versionOf(target);
    if (this.#held?.target.location !== target.location) await this.#clear();
    else if (this.#held.version !== version) await this.#clear("The app's files changed");
    signal.throwIfAborted();

    const stop = this.#held?.stop ?? new AbortController();
    const cancel = (): void => {
      stop.abort(signal.reason);
      void this.#held?.tab.interrupt();
    };
    signal.addEventListener("abort", cancel);
    try {
      if (!this.#held) {
        const onGuess = (text: string): void => {
          console.error(text);
          this.#news = [this.#news, text].filter(Boolean).join("\n");
        };
        const opened = await openTarget(
          target,
          { ...this.#probing, signal: stop.signal, onGuess },
          join(this.#folder, "cache"),
        );
        this.#held = { ...opened, tab: new Tab(opened), target, version, stop };
      }
      signal.throwIfAborted();
      const result = await work(this.#held);
      signal.throwIfAborted();
      return result;
    } finally {
      signal.removeEventListener("abort", cancel);
      if (signal.aborted) await this.#clear("A call was cancelled");
    }
  }

  /** Writes beside the app's code without that counting as an edit. */
  async unnoticed(write: () => Promise<void>): Promise<void> {
    const held = this.#held;
    const isCurrent = held && held.version === (await this.#versionOf(held.target));
    await write();
    if (isCurrent) held.version = await this.#versionOf(held.target);
  }

  /** Says, once, how the app was started and why the page that the client had open is gone. */
  takeNews(): string | undefined {
    const news = this.#news;
    this.#news = undefined;
    return news;
  }

  async close(): Promise<void> {
    await this.#clear().finally(() => remove(this.#folder));
  }

  #versionOf(target: Target): Promise<string> {
    return fingerprintOfApp(target, this.#probing, join(this.#folder, "git"));
  }

  async #clear(cause?: string): Promise<void> {
    const held = this.#held;
    if (!held) return;
    this.#held = undefined;
    this.#news = cause && `${cause}, so the app was opened anew: the earlier page and steps are gone.`;
    await held.tab.close().finally(held.close);
  }
}
