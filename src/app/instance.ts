import type { App } from "../domain/ports/app.ts";
import type { Manifest } from "../domain/settings/manifest.ts";
import { querySqlite } from "./database/sqlite.ts";
import { managedApp } from "./managed-app.ts";
import { type AppFolders, type AppHost, Services } from "./services.ts";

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
  return managedApp(manifest, host.model, async (fakes) => {
    // The user's own mail server is here only if they named it as safe, and must not get the mailbox's port.
    const hasMailServer = "SMTP_HOST" in host.environment || "SMTP_URL" in host.environment;
    const wanted = Object.entries(fakes).filter(([name]) => !(hasMailServer && name.startsWith("SMTP_")));
    const services = await Services.create(
      { ...host, environment: { ...host.environment, ...Object.fromEntries(wanted) } },
      manifest,
      place,
      { servers: [fakes.ANTHROPIC_BASE_URL, fakes.SMTP_URL] },
    );
    const dispose = async (): Promise<void> => {
      await services.dispose();
      await plan.discard?.();
    };
    try {
      await plan.prepare(services);
      await services.start();
    } catch (error) {
      await dispose();
      throw error;
    }
    return {
      urls: services.urls,
      network: services.network,
      start: (withheld) => services.start(withheld),
      stop: (graceMs) => services.stop(graceMs),
      freshen: () => plan.freshen(services),
      queryPostgres: place.database?.query,
      querySqlite: (file, sql) => querySqlite(host, place, file, sql),
      logs: () => services.logs(),
      breach: () => services.breach(),
      dispose,
    };
  });
}
