import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { MANIFEST_FILE, Manifest, type Service } from "../domain/settings/manifest.ts";
import { AppFailure, messageOf } from "../domain/util/errors.ts";
import { tail } from "../domain/util/text.ts";
import { parseYaml } from "../domain/util/yaml.ts";
import type { Environment } from "../sandbox/environment.ts";
import { type Confined, keepLog } from "../sandbox/process.ts";
import { type Finished, finish, type Sandbox } from "../sandbox/sandbox.ts";
import { readInside } from "../workspace/files.ts";
import type { Database, Postgres } from "./database/postgres.ts";
import type { ModelAccess } from "./fakes/model.ts";
import { holdPort, releasePort } from "./ports.ts";
import { statusAt, whyNotReady } from "./readiness.ts";
import { serviceEnvironment, urlsOf } from "./service-environment.ts";

/** What every process of the app runs with. */
export interface AppHost {
  sandbox: Sandbox;
  /** The package cache, which installs share. */
  cache: string;
  environment: Environment;
  /** The app's way to the gateway, during a run. */
  model?: ModelAccess;
  postgres: Postgres;
  signal: AbortSignal;
}

/** The folders of one copy of the app. */
export interface AppFolders {
  code: string;
  data: string;
  home: string;
  /** The copy that was installed, where this one was made from it: installed programs point back there. */
  origin?: string;
  database?: Database;
}

const SETUP_SECONDS = 15 * 60;
const TEST_SECONDS = 30 * 60;
const LOG_SHOWN = 4000;

export function cacheEnvironment(cache: string): Environment {
  return {
    npm_config_cache: join(cache, "npm"),
    npm_config_update_notifier: "false",
    npm_config_fund: "false",
    npm_config_audit: "false",
    PIP_CACHE_DIR: join(cache, "pip"),
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    UV_CACHE_DIR: join(cache, "uv"),
    // pnpm refuses a node_modules that was made from another store, and each home would have its own.
    PNPM_HOME: join(cache, "pnpm"),
  };
}

export async function readManifest(folder: string): Promise<Manifest> {
  const text = await readInside(folder, MANIFEST_FILE);
  if (text === undefined) throw new AppFailure(`There is no ${MANIFEST_FILE} at the top of the app's folder.`);
  try {
    return parseYaml(text, Manifest, MANIFEST_FILE);
  } catch (error) {
    throw new AppFailure(messageOf(error));
  }
}

/** The processes of one copy of the app, on ports of their own. */
export class Services {
  readonly urls: Record<string, string>;
  readonly #host: AppHost;
  readonly #manifest: Manifest;
  readonly #place: AppFolders;
  readonly #ports: Map<string, number>;
  #running: { name: string; confined: Confined; log(): string }[] = [];

  private constructor(host: AppHost, manifest: Manifest, place: AppFolders, ports: Map<string, number>) {
    this.#host = host;
    this.#manifest = manifest;
    this.#place = place;
    this.#ports = ports;
    this.urls = urlsOf(ports);
  }

  static async create(host: AppHost, manifest: Manifest, place: AppFolders): Promise<Services> {
    const ports = new Map<string, number>();
    for (const name of Object.keys(manifest.services)) ports.set(name, await holdPort());
    return new Services(host, manifest, place, ports);
  }

  async runEach(phase: "install" | "seed"): Promise<void> {
    const start = await this.#shell(this.#host.cache, { browser: true });
    for (const [name, service] of Object.entries(this.#manifest.services)) {
      const command = service[phase];
      if (!command) continue;
      const running = start(name, service, `set -e\n${command}`);
      const { code, timedOut, log } = await finish(running, SETUP_SECONDS, this.#host.signal);
      if (code === 0) continue;
      const how = timedOut ? `did not end within ${SETUP_SECONDS / 60} minutes` : `exited with ${code}`;
      throw new AppFailure(`The ${phase} command of "${name}" ${how}.\n$ ${command}\n${shown(log)}`);
    }
  }

  /** Runs a command at the top of the app's folder, with what its services are given. */
  async runCommand(command: string, environment: Environment): Promise<Finished> {
    const start = await this.#shell(this.#place.home, { browser: true, more: environment });
    return finish(start(this.#manifest.open, { dir: "." }, `set -e\n${command}`), TEST_SECONDS, this.#host.signal);
  }

  /** Starts the services in the order listed, each once the one before it answers. */
  async start(): Promise<void> {
    const start = await this.#shell(this.#place.home);
    this.#running = [];
    for (const [name, service] of Object.entries(this.#manifest.services)) {
      const port = this.#ports.get(name) ?? 0;
      if (await statusAt(port, "/", 1000))
        throw new Error(`Another program took port ${port}, which was held for the app.`);
      // The trap keeps the shell, and with it the sandbox, alive while the service shuts down.
      const confined = start(name, service, `trap : TERM\n${service.start}`);
      const log = keepLog(confined.child.stdout, confined.child.stderr);
      this.#running.push({ name, confined, log });
      const problem = await whyNotReady(confined, port, service.ready, this.#host.signal);
      if (problem) throw new AppFailure(`The service "${name}" ${problem}.\n$ ${service.start}\n${shown(log())}`);
    }
  }

  async stop(graceMs = 0): Promise<void> {
    await Promise.all(this.#running.map(({ confined }) => confined.stop(graceMs)));
  }

  async dispose(): Promise<void> {
    await this.stop();
    for (const port of this.#ports.values()) releasePort(port);
  }

  logs(): string {
    return this.#running.map(({ name, log }) => `[${name}]\n${shown(log())}`).join("\n");
  }

  async #shell(
    cache: string,
    { browser, more }: { browser?: boolean; more?: Environment } = {},
  ): Promise<(name: string, service: Pick<Service, "dir">, script: string) => Confined> {
    const { code, data, home, origin, database } = this.#place;
    const readable = origin ? [origin] : [];
    const start = await this.#host.sandbox.confine({ home, writable: [code, data, cache], readable, browser });
    const shared = {
      ...cacheEnvironment(cache),
      ...this.#host.environment,
      ...serviceEnvironment(this.urls, data, database?.url),
      ...more,
    };
    return (name, service, script) =>
      // The shell changes folder itself, so that a missing one shows up in the log.
      start(["bash", "-c", `cd -- "$1" || exit\n${script}`, "bash", service.dir], {
        cwd: code,
        env: { ...shared, PORT: String(this.#ports.get(name)) },
      });
  }
}

function shown(log: string): string {
  return tail(stripVTControlCharacters(log), LOG_SHOWN);
}
