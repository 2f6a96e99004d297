import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { App } from "../domain/ports/app.ts";
import { remove } from "../workspace/files.ts";
import { launchInstance } from "./instance.ts";
import { type AppFolders, type AppHost, readManifest, type Services } from "./services.ts";

/** The app as it stands in the workspace, run for the generator. Its data lies outside the workspace. */
export class LiveApp {
  readonly #host: AppHost;
  readonly #place: AppFolders;
  readonly #seededMark: string;
  #app?: App;

  constructor(host: AppHost, workspace: string, folder: string) {
    this.#host = host;
    this.#place = { code: workspace, data: join(folder, "data"), home: join(folder, "home") };
    this.#seededMark = join(folder, "seeded");
  }

  get running(): App | undefined {
    return this.#app;
  }

  /** Reads the manifest again, installs, and starts. Data is kept unless `fresh`. */
  async start(fresh: boolean): Promise<App> {
    await this.stop();
    const manifest = await readManifest(this.#place.code);
    // A database does not outlast the server, so each new one is seeded.
    if (manifest.postgres && !this.#place.database) {
      this.#place.database = await this.#host.postgres.database();
      await this.#place.database.renew();
      await remove(this.#seededMark);
    }
    const freshen = async (services: Services): Promise<void> => {
      await remove(this.#seededMark);
      await remove(this.#place.data);
      await this.#place.database?.renew();
      await services.runEach("seed");
      await writeFile(this.#seededMark, "");
    };
    this.#app = await launchInstance(this.#host, {
      manifest,
      place: this.#place,
      prepare: async (services) => {
        await services.runEach("install");
        if (fresh || !existsSync(this.#seededMark)) await freshen(services);
      },
      freshen,
    });
    return this.#app;
  }

  async stop(): Promise<void> {
    await this.#app?.stop();
    this.#app = undefined;
  }
}
