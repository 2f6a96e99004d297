import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PortFinder } from "../../app/port-finder.ts";
import { randomPort } from "../../app/ports.ts";
import { whyNotReady } from "../../app/readiness.ts";
import { exportsOf, serviceEnvironment, urlsOf } from "../../app/service-environment.ts";
import type { Service } from "../../domain/settings/manifest.ts";
import { freePort } from "./free-port.ts";
import { portsOfGroup } from "./group-ports.ts";
import { manifest } from "./manifest.ts";
import { postgresIn } from "./postgres.ts";
import { type Shell, Shells } from "./shells.ts";

// The exported tests call `configure` on whichever launcher the app has, which may be an earlier version's.

export interface CopyOptions {
  data: string;
  root?: string;
  /** For the service that people open. */
  port?: number;
  /** Where that service listens, if not on the loopback alone. */
  host?: string;
  output?: "inherit" | number;
  env?: NodeJS.ProcessEnv;
}

export interface AppCopy {
  url: string;
  urls: Record<string, string>;
  databaseUrl?: string;
  runEach(phase: "install" | "seed"): Promise<void>;
  start(): Promise<void>;
  /** Resolves when any of its processes ends. */
  ended(): Promise<unknown>;
  stop(): Promise<unknown>;
}

/** Gives each service a free port, and returns what can be done with one copy of the app. */
export async function configure(options: CopyOptions): Promise<AppCopy> {
  const { data, root = import.meta.dirname, port, host, output = "inherit", env: base = process.env } = options;
  const services = Object.entries(manifest.services);
  const ports = new Map<string, number>();
  const nextPort = (wanted = randomPort()): Promise<number> => freePort(wanted, [...ports.values()]);
  for (const [name] of services) ports.set(name, await nextPort(name === manifest.open ? port : undefined));
  const urls = urlsOf(ports);

  mkdirSync(data, { recursive: true });
  const postgres = manifest.postgres && !base.APP_DATABASE_URL ? postgresIn(data, await nextPort()) : undefined;
  // A shell's DATABASE_URL usually belongs to some other project.
  const databaseUrl = manifest.postgres ? (postgres?.url ?? base.APP_DATABASE_URL) : undefined;
  const env = (): NodeJS.ProcessEnv => ({ ...base, ...serviceEnvironment(urls, data, databaseUrl) });
  const shells = new Shells(output);
  const run = (name: string, service: Service, script: string): Promise<Shell> =>
    shells.start(exportsOf(service) + script, join(root, service.dir), {
      ...env(),
      PORT: String(ports.get(name)),
      ...(host && name === manifest.open && { HOST: host }),
    });

  return {
    get url() {
      return urls[manifest.open] ?? "";
    },
    urls,
    databaseUrl,
    async runEach(phase) {
      const server = await postgres?.start(shells, env());
      for (const [name, service] of services) {
        const command = service[phase];
        if (!command) continue;
        const { ended } = await run(name, service, `set -e\n${command}`);
        if ((await ended) !== 0) throw new Error(`The ${phase} command of "${name}" failed: ${command}`);
      }
      await server?.stop();
    },
    async start() {
      await postgres?.start(shells, env());
      for (const [name, service] of services) {
        const { start, ready } = service;
        const shell = await run(name, service, `trap exit TERM\n${start}`);
        const listening = (): Promise<number[]> => portsOfGroup(shell.child.pid ?? 0);
        const given = ports.get(name) ?? 0;
        const finder = new PortFinder({ service, isOpened: name === manifest.open, given, listening });
        const problem = await whyNotReady(shell, finder, ready);
        if (problem) throw new Error(`The service "${name}" ${problem}.\n$ ${start}`);
        Object.assign(urls, urlsOf(new Map([[name, finder.port]])));
      }
    },
    ended: () => shells.firstEnd(),
    stop: () => shells.stop(),
  };
}
