import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { App } from "../domain/ports/app.ts";
import { hostOfUrl } from "../domain/settings/hosts.ts";
import type { Network } from "../sandbox/network/network.ts";
import { remove } from "../workspace/files.ts";
import { launchInstance } from "./instance.ts";
import { type AppFolders, type AppHost, readManifest, type Services } from "./services.ts";

/** The app as it stands in the workspace, run for the generator. Its data lies outside the workspace. */
export class LiveApp {
  readonly #host: AppHost;
  readonly #place: AppFolders;
  readonly #seededMark: string;
  readonly #visitor: Network;
  #app?: App;
  readonly #dismissals: (() => void)[] = [];

  /** `visitor` is the network from which the app can be reached while it runs. */
  constructor(host: AppHost, workspace: string, folder: string, visitor: Network) {
    this.#visitor = visitor;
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
    for (const host of Object.values(this.#app.services).flatMap((url) => hostOfUrl(url) ?? [])) {
      const admitting = this.#visitor.admit(host.port, await this.#app.network?.portFor(host));
      // The generator may have started a copy of its own on the app's fixed port.
      this.#dismissals.push(await admitting.catch(() => () => {}));
    }
    return this.#app;
  }

  async stop(): Promise<void> {
    for (const dismiss of this.#dismissals.splice(0)) dismiss();
    await this.#app?.stop();
    this.#app = undefined;
  }
}
