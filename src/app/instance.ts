import type { App } from "../domain/ports/app.ts";
import { MANIFEST_FILE, type Manifest } from "../domain/settings/manifest.ts";
import { querySqlite } from "./database/sqlite.ts";
import { openMailbox } from "./fakes/mailbox.ts";
import { openAppModel } from "./fakes/model.ts";
import { type AppFolders, type AppHost, Services } from "./services.ts";

/** An app may save on its way out, as it could under any process manager. */
const SHUTDOWN_GRACE_MS = 3000;

export interface InstancePlan {
  manifest: Manifest;
  place: AppFolders;
  /** Runs once, before the first start. */
  prepare(services: Services): Promise<void>;
  /** Puts back freshly seeded data, while nothing runs. */
  freshen(services: Services): Promise<void>;
  /** Runs last of all. */
  discard?(): Promise<void>;
}

/** Starts one copy of the app. Throws an `AppFailure` with the log if it does not come up. */
export async function launchInstance(host: AppHost, plan: InstancePlan): Promise<App> {
  const { manifest, place } = plan;
  const [model, mailbox] = await Promise.all([openAppModel(host.model), openMailbox()]);
  const services = await Services.create(
    { ...host, environment: { ...host.environment, ...model.environment, ...mailbox.environment } },
    manifest,
    place,
  );
  const app: App = {
    url: services.urls[manifest.open] ?? "",
    services: services.urls,
    async restart() {
      await services.stop(SHUTDOWN_GRACE_MS);
      await services.start();
    },
    async reset() {
      await services.stop();
      model.script([]);
      mailbox.mails.length = 0;
      await plan.freshen(services);
      await services.start();
    },
    async query(sql) {
      if (place.database) return place.database.query(sql);
      if (!manifest.database) throw new Error(`${MANIFEST_FILE} names no database.`);
      return querySqlite(host, place, manifest.database, sql);
    },
    scriptModel: model.script,
    mails: mailbox.mails,
    logs: () => services.logs(),
    async stop() {
      await services.dispose();
      model.close();
      mailbox.close();
      await plan.discard?.();
    },
  };
  try {
    await plan.prepare(services);
    await services.start();
    return app;
  } catch (error) {
    await app.stop();
    throw error;
  }
}
