import { join } from "node:path";
import type { App, AppSource } from "../domain/ports/app.ts";
import type { TestRun } from "../domain/qa/repository.ts";
import { AppFailure } from "../domain/util/errors.ts";
import type { Checkpoints } from "../workspace/checkpoints.ts";
import { remove } from "../workspace/files.ts";
import { foldersIn, type Installation, install } from "./installation.ts";
import type { TestData } from "./project-tests.ts";
import type { AppHost } from "./services.ts";

/** All that QA ever runs or reads. */
export interface Copies {
  /** Throws an `AppFailure` if it does not install. */
  sourceOf(checkpoint: string): Promise<AppSource>;
  runTests(checkpoint: string, commands: string[], data?: TestData): Promise<TestRun>;
  /** A folder with the checkpoint's files and nothing else, for reading. */
  codeOf(checkpoint: string): Promise<string>;
  /** Lends the folder in which a checkpoint is installed, for reading. Someone else's app has none. */
  withInstalled?(checkpoint: string, read: (folder: string) => Promise<void>): Promise<void>;
  /** Frees the disk that other installs take, unless they are in use. */
  keepOnly(checkpoints: (string | undefined)[]): Promise<void>;
}

/** The log of a failed install or start; nothing if the checkpoint comes up. */
export async function whyNoStart(copies: Copies, checkpoint: string): Promise<string | undefined> {
  try {
    const app = await (await copies.sourceOf(checkpoint)).launch();
    await app.stop();
    return undefined;
  } catch (error) {
    if (error instanceof AppFailure) return error.message;
    throw error;
  }
}

interface Install {
  ready: Promise<Installation>;
  /** Those who wait for it, or run an instance or its tests. */
  users: number;
}

/** Disposable copies of checkpoints, each made when first asked for. Any number of callers may share them. */
export class CleanCopies implements Copies {
  readonly #host: AppHost;
  readonly #checkpoints: Checkpoints;
  readonly #folder: string;
  readonly #capacity: number;
  readonly #installs = new Map<string, Install>();
  readonly #removals = new Map<string, Promise<void>>();
  readonly #sources = new Map<string, AppSource>();
  readonly #code = new Map<string, Promise<string>>();

  constructor(host: AppHost, checkpoints: Checkpoints, folder: string, capacity: number) {
    this.#host = host;
    this.#checkpoints = checkpoints;
    this.#folder = folder;
    this.#capacity = capacity;
  }

  /** The source stays good: if its install has been freed since, the next launch installs again. */
  async sourceOf(checkpoint: string): Promise<AppSource> {
    await this.#use(checkpoint, async () => {});
    const source = this.#sources.get(checkpoint) ?? {
      capacity: this.#capacity,
      launch: () => this.#launch(checkpoint),
    };
    this.#sources.set(checkpoint, source);
    return source;
  }

  runTests(checkpoint: string, commands: string[], data?: TestData): Promise<TestRun> {
    return this.#use(checkpoint, (installation) => installation.runTests(commands, data));
  }

  codeOf(checkpoint: string): Promise<string> {
    const code = this.#code.get(checkpoint) ?? this.#extract(checkpoint);
    this.#code.set(checkpoint, code);
    return code;
  }

  withInstalled(checkpoint: string, read: (folder: string) => Promise<void>): Promise<void> {
    return this.#use(checkpoint, () => read(foldersIn(this.#folderOf(checkpoint)).code));
  }

  async keepOnly(checkpoints: (string | undefined)[]): Promise<void> {
    for (const [checkpoint, { users }] of this.#installs) {
      if (users > 0 || checkpoints.includes(checkpoint)) continue;
      this.#installs.delete(checkpoint);
      this.#removals.set(checkpoint, remove(this.#folderOf(checkpoint)));
    }
    await Promise.all(this.#removals.values());
  }

  async #extract(checkpoint: string): Promise<string> {
    const folder = `${this.#folderOf(checkpoint)}-code`;
    await remove(folder);
    await this.#checkpoints.extract(checkpoint, folder);
    return folder;
  }

  #launch(checkpoint: string): Promise<App> {
    return this.#use(checkpoint, async (installation, entry) => {
      const app = await installation.launch();
      const stop = app.stop.bind(app);
      let stopping: Promise<void> | undefined;
      entry.users += 1;
      return Object.assign(app, { stop: () => (stopping ??= stop().finally(() => (entry.users -= 1))) });
    });
  }

  async #use<Result>(
    checkpoint: string,
    work: (installation: Installation, entry: Install) => Promise<Result>,
  ): Promise<Result> {
    const entry = this.#installs.get(checkpoint) ?? { ready: this.#install(checkpoint), users: 0 };
    this.#installs.set(checkpoint, entry);
    entry.users += 1;
    try {
      return await work(await entry.ready, entry);
    } finally {
      entry.users -= 1;
    }
  }

  async #install(checkpoint: string): Promise<Installation> {
    const folder = this.#folderOf(checkpoint);
    try {
      await this.#removals.get(checkpoint);
      await remove(folder);
      await this.#checkpoints.extract(checkpoint, foldersIn(folder).code);
      return await install(this.#host, folder, this.#capacity);
    } catch (error) {
      // A failed install is not remembered, as its cause may have been the network.
      this.#installs.delete(checkpoint);
      throw error;
    }
  }

  #folderOf(checkpoint: string): string {
    return join(this.#folder, checkpoint.slice(0, 12));
  }
}
