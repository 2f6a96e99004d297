import { join } from "node:path";
import type { AppSource } from "../domain/ports/app.ts";
import type { TestRun } from "../domain/qa/repository.ts";
import { AppFailure } from "../domain/util/errors.ts";
import type { Checkpoints } from "../workspace/checkpoints.ts";
import { remove } from "../workspace/files.ts";
import { foldersIn, type Installation, install } from "./installation.ts";
import type { AppHost } from "./services.ts";

/** All that QA ever runs or reads. */
export interface Copies {
  /** Throws an `AppFailure` if it does not install. */
  sourceOf(checkpoint: string): Promise<AppSource>;
  runTests(checkpoint: string, commands: string[]): Promise<TestRun>;
  /** A folder with the checkpoint's files and nothing else, for reading. */
  codeOf(checkpoint: string): Promise<string>;
  /** Frees the disk that other installs take. None of their instances may be running. */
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

/** Disposable copies of checkpoints, each made when first asked for. */
export class CleanCopies implements Copies {
  readonly #host: AppHost;
  readonly #checkpoints: Checkpoints;
  readonly #folder: string;
  readonly #capacity: number;
  readonly #installed = new Map<string, Installation>();

  constructor(host: AppHost, checkpoints: Checkpoints, folder: string, capacity: number) {
    this.#host = host;
    this.#checkpoints = checkpoints;
    this.#folder = folder;
    this.#capacity = capacity;
  }

  /** A failed install is not remembered, as its cause may have been the network. */
  async sourceOf(checkpoint: string): Promise<Installation> {
    const known = this.#installed.get(checkpoint);
    if (known) return known;
    const folder = this.#folderOf(checkpoint);
    await remove(folder);
    await this.#checkpoints.extract(checkpoint, foldersIn(folder).code);
    const source = await install(this.#host, folder, this.#capacity);
    this.#installed.set(checkpoint, source);
    return source;
  }

  async keepOnly(checkpoints: (string | undefined)[]): Promise<void> {
    for (const checkpoint of [...this.#installed.keys()].filter((each) => !checkpoints.includes(each))) {
      this.#installed.delete(checkpoint);
      await remove(this.#folderOf(checkpoint));
    }
  }

  #folderOf(checkpoint: string): string {
    return join(this.#folder, checkpoint.slice(0, 12));
  }

  async runTests(checkpoint: string, commands: string[]): Promise<TestRun> {
    return (await this.sourceOf(checkpoint)).runTests(commands);
  }

  async codeOf(checkpoint: string): Promise<string> {
    const folder = join(this.#folder, "code");
    await remove(folder);
    await this.#checkpoints.extract(checkpoint, folder);
    return folder;
  }
}
