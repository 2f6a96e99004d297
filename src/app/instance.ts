import type { App } from "../domain/ports/app.ts";
import type { Manifest } from "../domain/settings/manifest.ts";
import { querySqlite } from "./database/sqlite.ts";
import { managedApp } from "./managed-app.ts";
import { type AppFolders, type AppHost, Services } from "./services.ts";
import { Usage } from "./usage.ts";

export interface InstancePlan {
  manifest: Manifest;
  place: AppFolders;
  /** Runs once, before the first start. */
  prepare(services: Services): Promise<void>;
  /** Puts back freshly seeded data, while nothing runs. */
  freshen(services: Services): Promise<void>;
  /** Whether it can tell that it is unchanged. */
  tracksUsage?: boolean;
  /** Runs last of all. */
  discard?(): Promise<void>;
}

/** Starts one copy of the app. Throws an `AppFailure` with the log if it does not come up. */
export async function launchInstance(host: AppHost, plan: InstancePlan): Promise<App> {
  const { manifest, place } = plan;
  let usage: Usage | undefined;
  const app = await managedApp(manifest, host.model, async (fakes) => {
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
      if (plan.tracksUsage) usage = usageOf(services, place);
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
  return usage ? tracked(app, usage) : app;
}

function usageOf({ network }: Services, { code, data, home }: AppFolders): Usage {
  const usage = new Usage([code, data, home], async (port) => (await network.inside).connect(port));
  network.onRequest = (request) => usage.noteRequest(request);
  return usage;
}

async function tracked(app: App, usage: Usage): Promise<App> {
  const { reset, restart, scriptModel } = app;
  await usage.begin();
  return Object.assign(app, {
    async reset() {
      usage.noteChange();
      await reset();
      await usage.begin();
    },
    restart(options) {
      usage.noteChange();
      return restart(options);
    },
    scriptModel(replies) {
      usage.noteChange();
      scriptModel?.(replies);
    },
    isUnchanged: async () => (await usage.isUnchanged()) && !app.mails?.length && !app.breach?.(),
  } satisfies Partial<App>);
}
