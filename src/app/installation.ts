import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { AppSource } from "../domain/ports/app.ts";
import type { TestRun } from "../domain/qa/repository.ts";
import { mirror, remove } from "../workspace/files.ts";
import type { Database } from "./database/postgres.ts";
import { launchInstance } from "./instance.ts";
import { runProjectTests, type TestData } from "./project-tests.ts";
import { type AppFolders, type AppHost, readManifest, Services } from "./services.ts";

export interface Installation extends AppSource {
  runTests(commands: string[], data?: TestData): Promise<TestRun>;
}

export function foldersIn(folder: string): AppFolders {
  return { code: join(folder, "app"), data: join(folder, "data"), home: join(folder, "home") };
}

/**
 * Installs and seeds the code in `foldersIn(folder)` once. Each instance then runs on a copy of the result, and a reset
 * puts back its code as well as its data, since many apps write beside their source.
 */
export async function install(host: AppHost, folder: string, capacity: number): Promise<Installation> {
  const manifest = await readManifest(foldersIn(folder).code);
  const newDatabase = async (): Promise<Database | undefined> =>
    manifest.postgres ? host.postgres.database() : undefined;
  const template = { ...foldersIn(folder), database: await newDatabase() };
  await template.database?.renew();
  const setup = await Services.create(host, manifest, template, { seeker: "install" });
  try {
    await setup.runEach("install");
    await setup.runEach("seed");
  } finally {
    await setup.dispose();
  }
  await template.database?.seal();
  // Linking a large node_modules takes longer than most checks, so a stopped instance leaves its folder to the next.
  const spare: string[] = [];
  return {
    capacity,
    runTests: (commands, data) => runProjectTests(host, manifest, template, commands, data),
    async launch() {
      const own = spare.pop() ?? (await mkdtemp(join(folder, "instance-")));
      let isWhole = false;
      let discarding: Promise<void> | undefined;
      const place = { ...foldersIn(own), origin: template.code, database: await newDatabase() };
      const copy = async (): Promise<void> => {
        isWhole = false;
        await Promise.all([
          mirror(template.code, place.code),
          mirror(template.data, place.data),
          remove(place.home),
          place.database?.renew(template.database),
        ]);
        isWhole = true;
      };
      const discard = async (): Promise<void> => {
        await place.database?.drop();
        if (isWhole) spare.push(own);
        else await remove(own);
      };
      return launchInstance(host, {
        manifest,
        place,
        prepare: copy,
        freshen: copy,
        // What a GET writes to PostgreSQL shows in no file.
        tracksUsage: !place.database,
        discard: () => (discarding ??= discard()),
      });
    },
  };
}
