import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { AppSource } from "../domain/app.ts";
import { mirror, remove } from "./files.ts";
import { launchInstance } from "./instance.ts";
import { type AppHost, type Place, readManifest, Services } from "./services.ts";

export function placeIn(folder: string): Place {
  return { code: join(folder, "app"), data: join(folder, "data"), home: join(folder, "home") };
}

/**
 * Installs and seeds the code in `placeIn(folder)` once. Each instance then runs on a copy of the result, and a reset
 * puts back its code as well as its data, since many apps write beside their source.
 */
export async function install(host: AppHost, folder: string, capacity: number): Promise<AppSource> {
  const template = placeIn(folder);
  const manifest = await readManifest(template.code);
  const setup = await Services.create(host, manifest, template);
  try {
    await setup.runEach("install");
    await setup.runEach("seed");
  } finally {
    await setup.dispose();
  }
  return {
    capacity,
    async launch() {
      const own = await mkdtemp(join(folder, "instance-"));
      const place = { ...placeIn(own), origin: template.code };
      const copy = async (): Promise<void> => {
        await Promise.all([mirror(template.code, place.code), mirror(template.data, place.data), remove(place.home)]);
      };
      return launchInstance(host, { manifest, place, prepare: copy, freshen: copy, discard: () => remove(own) });
    },
  };
}
