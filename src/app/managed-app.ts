import type { App } from "../domain/ports/app.ts";
import { MANIFEST_FILE, type Manifest } from "../domain/settings/manifest.ts";
import { openMailbox } from "./fakes/mailbox.ts";
import { type ModelAccess, openAppModel } from "./fakes/model.ts";

/** An app may save on its way out, as it could under any process manager. */
export const SHUTDOWN_GRACE_MS = 3000;

const MODEL_KEYS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];

/** What differs between a copy in the harness's sandbox and one that the exported tests start. */
export interface AppProcesses {
  urls: Record<string, string>;
  network?: App["network"];
  /** `withheld` names variables that the services do not get this time. */
  start(withheld?: readonly string[]): Promise<void>;
  stop(graceMs?: number): Promise<unknown>;
  /** Puts back freshly seeded data, while nothing runs. */
  freshen(): Promise<void>;
  /** Given where the app has a PostgreSQL database. */
  queryPostgres?: App["query"];
  querySqlite(file: string, sql: string): ReturnType<App["query"]>;
  logs(): string;
  breach?: App["breach"];
  /** Stops the processes for good, and frees what they held. */
  dispose(): Promise<void>;
}

/** A start path as it stands in a URL. */
export const encodedPath = (path?: string): string =>
  path ? new URL(path, "http://h").href.slice("http://h".length) : "";

/** An app with a model and a mailbox of its own. `prepare` is given the variables that lead to those. */
export async function managedApp(
  manifest: Manifest,
  modelAccess: ModelAccess | undefined,
  prepare: (environment: Record<string, string>) => Promise<AppProcesses>,
): Promise<App> {
  const [model, mailbox] = await Promise.all([openAppModel(modelAccess), openMailbox()]);
  const closeFakes = (): void => {
    model.close();
    mailbox.close();
  };
  const processes = await prepare({ ...model.environment, ...mailbox.environment }).catch((error: unknown) => {
    closeFakes();
    throw error;
  });
  return {
    get url() {
      return `${processes.urls[manifest.open] ?? ""}${encodedPath(manifest.path)}`;
    },
    services: processes.urls,
    network: processes.network,
    async restart({ modelKey = true } = {}) {
      await processes.stop(SHUTDOWN_GRACE_MS);
      await processes.start(modelKey ? [] : MODEL_KEYS);
    },
    async reset() {
      await processes.stop();
      model.script([]);
      mailbox.mails.length = 0;
      await processes.freshen();
      await processes.start();
    },
    async query(sql) {
      if (processes.queryPostgres) return processes.queryPostgres(sql);
      if (!manifest.database) throw new Error(`${MANIFEST_FILE} names no database.`);
      return processes.querySqlite(manifest.database, sql);
    },
    scriptModel: model.script,
    mails: mailbox.mails,
    logs: processes.logs,
    breach: processes.breach,
    stop: () => processes.dispose().finally(closeFakes),
  };
}
