import { cp, mkdir } from "node:fs/promises";
import { join, relative } from "node:path";
import type { App } from "../domain/ports/app.ts";
import type { Checkpoints } from "../workspace/checkpoints.ts";
import { isDependencyFolder, kindOf, mirror, remove } from "../workspace/files.ts";
import { type Reading, readData } from "./database/read-data.ts";
import { foldersIn } from "./installation.ts";
import { launchInstance } from "./instance.ts";
import { SHUTDOWN_GRACE_MS } from "./managed-app.ts";
import { type AppFolders, type AppHost, readManifest, type Services } from "./services.ts";

export interface Version {
  app: App;
  /** Stops the app, reads what it has stored, and starts it again. */
  read(): Promise<Reading>;
  /** Stops the app, and keeps its data for each version that follows. */
  keep(): Promise<Reading>;
}

/** Runs one version of an app after another at the same paths, as its owner's machine does. */
export class Versions {
  readonly #host: AppHost;
  readonly #checkpoints: Checkpoints;
  readonly #folder: string;
  #kept?: AppFolders;

  constructor(host: AppHost, checkpoints: Checkpoints, folder: string) {
    this.#host = host;
    this.#checkpoints = checkpoints;
    this.#folder = folder;
  }

  /** Installs a checkpoint over the kept data, where a migration may well run. With none kept, it is seeded. */
  async run<Result>(checkpoint: string, work: (version: Version) => Promise<Result>): Promise<Result> {
    const [host, kept, own] = [this.#host, this.#kept, join(this.#folder, "running")];
    await remove(own);
    if (kept) await mirror(kept.code, foldersIn(own).code);
    await this.#checkpoints.extract(checkpoint, foldersIn(own).code);
    const manifest = await readManifest(foldersIn(own).code);
    const place = { ...foldersIn(own), database: manifest.postgres ? await host.postgres.database() : undefined };
    await Promise.all([kept && mirror(kept.data, place.data), place.database?.renew(kept?.database)]);
    let services: Services | undefined;
    const app = await launchInstance(host, {
      manifest,
      place,
      async prepare(given) {
        services = given;
        await given.runEach("install");
        if (!kept) await given.runEach("seed");
      },
      async freshen(given) {
        await Promise.all([remove(place.data), place.database?.renew()]);
        await given.runEach("seed");
      },
      async discard() {
        await place.database?.drop();
        await remove(own);
      },
    });
    const stopAndRead = async (): Promise<Reading> => {
      await services?.stop(SHUTDOWN_GRACE_MS);
      await mkdir(place.data, { recursive: true });
      return readData(host, place);
    };
    const read = async (): Promise<Reading> => {
      const reading = await stopAndRead();
      await services?.start();
      return reading;
    };
    const keep = async (): Promise<Reading> => {
      const reading = await stopAndRead();
      const folder = join(this.#folder, "kept");
      const copy = { ...foldersIn(folder), database: place.database && (await host.postgres.database()) };
      // Many apps write beside their source, and an update leaves those files where they are.
      const source = new Set(await this.#checkpoints.filesIn(checkpoint));
      const isLeftBehind = (path: string): boolean =>
        kindOf(path) !== "other" && !isDependencyFolder(path) && !source.has(relative(place.code, path));
      await remove(folder);
      await cp(place.code, copy.code, { recursive: true, filter: isLeftBehind });
      await place.database?.seal();
      await Promise.all([mirror(place.data, copy.data), copy.database?.renew(place.database)]);
      await copy.database?.seal();
      this.#kept = copy;
      return reading;
    };
    return work({ app, read, keep }).finally(app.stop);
  }
}
