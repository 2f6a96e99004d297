import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { quote } from "shell-quote";
import { MANIFEST_FILE, Manifest, type Service } from "../domain/settings/manifest.ts";
import { AppFailure, messageOf } from "../domain/util/errors.ts";
import { tail } from "../domain/util/text.ts";
import { parseYaml } from "../domain/util/yaml.ts";
import type { Environment } from "../sandbox/environment.ts";
import { type Confined, keepLog } from "../sandbox/process.ts";
import { type Finished, finish, type Sandbox } from "../sandbox/sandbox.ts";
import { readInside } from "../workspace/files.ts";
import { AppNetwork, type NetworkPlan } from "./app-network.ts";
import type { Database, Postgres } from "./database/postgres.ts";
import type { ModelAccess } from "./fakes/model.ts";
import { fixedPortOf, PortFinder } from "./port-finder.ts";
import { holdPort, releasePort } from "./ports.ts";
import { answerAt, whyNotReady } from "./readiness.ts";
import { exportsOf, serviceEnvironment, urlsOf } from "./service-environment.ts";

/** What every process of the app runs with. */
export interface AppHost {
  sandbox: Sandbox;
  /** The package cache, which installs share. */
  cache: string;
  environment: Environment;
  /** The app's way to the gateway, during a run. */
  model?: ModelAccess;
  postgres: Postgres;
  /** Holds the app's page to the hosts that its processes may reach. */
  restrictsPage?: boolean;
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

/** The processes of one copy of the app, in a network of their own. */
export class Services {
  readonly urls: Record<string, string>;
  readonly network: AppNetwork;
  readonly #host: AppHost;
  readonly #manifest: Manifest;
  readonly #place: AppFolders;
  readonly #ports: Map<string, number>;
  #earlierQueryBreaches = 0;
  #running: { name: string; confined: Confined; log(): string }[] = [];

  private constructor(
    host: AppHost,
    manifest: Manifest,
    place: AppFolders,
    ports: Map<string, number>,
    plan: NetworkPlan,
  ) {
    this.#host = host;
    this.#manifest = manifest;
    this.#place = place;
    this.#ports = ports;
    const known = Object.entries(manifest.services).map(
      ([name, service]) => [name, fixedPortOf(service) ?? ports.get(name) ?? 0] as const,
    );
    this.urls = urlsOf(new Map(known));
    this.network = new AppNetwork(host.sandbox, [...ports.values()], {
      ...plan,
      servers: [...(plan.servers ?? []), place.database?.url],
      restrictsPage: host.restrictsPage,
    });
  }

  static async create(host: AppHost, manifest: Manifest, place: AppFolders, plan: NetworkPlan = {}): Promise<Services> {
    const ports = new Map<string, number>();
    for (const name of Object.keys(manifest.services)) ports.set(name, await holdPort());
    return new Services(host, manifest, place, ports, plan);
  }

  async runEach(phase: "install" | "seed"): Promise<void> {
    const start = await this.#shell(this.#host.cache, { browser: true });
    for (const [name, service] of Object.entries(this.#manifest.services)) {
      const command = service[phase];
      if (!command) continue;
      const running = start(name, service, `set -e\n${command}`);
      const { code, timedOut, breach, log } = await finish(running, SETUP_SECONDS, this.#host.signal);
      if (code === 0) continue;
      const how = timedOut ? `did not end within ${SETUP_SECONDS / 60} minutes.` : `exited with ${code}.`;
      throw new AppFailure(
        `The ${phase} command of "${name}" ${breach ? `was stopped. ${breach}` : how}\n$ ${command}\n${await this.network.withRefusals(shown(log))}`,
      );
    }
  }

  /** Runs a command at the top of the app's folder, with what its services are given. */
  async runCommand(command: string, environment: Environment): Promise<Finished> {
    const start = await this.#shell(this.#place.home, { browser: true, more: environment });
    const variables = Object.values(this.#manifest.services)
      .filter(({ env }) => env)
      .map((service) => `cd -- ${quote([service.dir])}\n${exportsOf(service)}cd ~-\n`);
    const running = start(this.#manifest.open, { dir: "." }, `set -e\n${variables.join("")}${command}`);
    const finished = await finish(running, TEST_SECONDS, this.#host.signal);
    return { ...finished, log: await this.network.withRefusals(finished.log) };
  }

  /** Starts the services in the order listed, each once the one before it answers. */
  async start(withheld: readonly string[] = []): Promise<void> {
    const told = Object.values(this.urls).join();
    await this.#startEach(withheld);
    if (Object.values(this.urls).join() === told) return;
    // One has a port of its own choosing, so all were given a wrong URL for it.
    await this.stop();
    await this.#startEach(withheld);
  }

  async #startEach(withheld: readonly string[]): Promise<void> {
    const network = await this.network.inside;
    const start = await this.#shell(this.#place.home, { withheld });
    this.#running = [];
    this.#earlierQueryBreaches = this.#place.database ? this.#host.postgres.breaches.length : 0;
    for (const [name, service] of Object.entries(this.#manifest.services)) {
      const port = this.#ports.get(name) ?? 0;
      if (!network.entrance && (await answerAt(port, "/", { timeoutMs: 1000 })))
        throw new Error(`Another program took port ${port}, which was held for the app.`);
      const earlier = this.#running.length > 0 ? await network.ownPorts() : [];
      const finder = new PortFinder({
        service,
        isOpened: name === this.#manifest.open,
        given: port,
        listening: async () => (await network.ownPorts()).filter((each) => !earlier.includes(each)),
        connect: (each) => network.connect(each),
      });
      // The trap keeps the shell, and with it the sandbox, alive while the service shuts down.
      const confined = start(name, service, `trap : TERM\n${service.start}`);
      const log = keepLog(confined.child.stdout, confined.child.stderr);
      this.#running.push({ name, confined, log });
      const problem = await whyNotReady(confined, finder, service.ready, this.#host.signal);
      if (problem) {
        const breach = confined.breach(log());
        const how = breach ? `was stopped before it answered. ${breach}` : `${problem}.`;
        throw new AppFailure(
          `The service "${name}" ${how}\n$ ${service.start}\n${await this.network.withRefusals(shown(log()))}`,
        );
      }
      this.network.servicePorts.add(finder.port);
      Object.assign(this.urls, urlsOf(new Map([[name, finder.port]])));
    }
  }

  async stop(graceMs = 0): Promise<void> {
    await Promise.all(this.#running.map(({ confined }) => confined.stop(graceMs)));
  }

  async dispose(): Promise<void> {
    await this.stop();
    await this.network.close();
    for (const port of this.#ports.values()) releasePort(port);
  }

  logs(): string {
    const logs = this.#running.map(({ name, log }) => `[${name}]\n${shown(log())}`);
    return [...logs, this.network.notice(), this.breach()].filter(Boolean).join("\n");
  }

  breach(): string | undefined {
    for (const { name, confined, log } of this.#running) {
      const breach = confined.breach(log());
      if (breach) return `The service "${name}" was stopped. ${breach}`;
    }
    const query = this.#place.database && this.#host.postgres.breaches[this.#earlierQueryBreaches];
    return query && `A database query was stopped. ${query}`;
  }

  async #shell(
    cache: string,
    { browser, more, withheld = [] }: { browser?: boolean; more?: Environment; withheld?: readonly string[] } = {},
  ): Promise<(name: string, service: Pick<Service, "dir" | "env">, script: string) => Confined> {
    const { code, data, home, origin, database } = this.#place;
    const readable = origin ? [origin] : [];
    const network = await this.network.inside;
    const start = await this.#host.sandbox.confine({ home, writable: [code, data, cache], readable, browser, network });
    // The URLs are read as each command starts, since a service before it may have turned out to have a fixed port.
    const shared = (): Environment => ({
      ...cacheEnvironment(cache),
      ...this.#host.environment,
      ...serviceEnvironment(this.urls, data, database?.url),
      ...more,
    });
    const given = (): Environment =>
      Object.fromEntries(Object.entries(shared()).filter(([name]) => !withheld.includes(name)));
    return (name, service, script) =>
      // The shell changes folder itself, so that a missing one shows up in the log.
      start(["bash", "-c", `cd -- "$1" || exit\n${exportsOf(service)}${script}`, "bash", service.dir], {
        cwd: code,
        env: { ...given(), PORT: String(this.#ports.get(name)) },
      });
  }
}

function shown(log: string): string {
  return tail(stripVTControlCharacters(log), LOG_SHOWN);
}
