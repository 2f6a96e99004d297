import { execFile } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { parseEnv, promisify } from "node:util";
import { queryPostgres } from "../../app/database/postgres-query.ts";
import { encodedPath, managedApp } from "../../app/managed-app.ts";
import { urlVariable } from "../../app/service-environment.ts";
import { copySite, staticSite } from "../../app/static-site.ts";
import type { App } from "../../domain/ports/app.ts";
import type { Manifest } from "../../domain/settings/manifest.ts";
import { AppFailure, messageOf } from "../../domain/util/errors.ts";
import { DELIVERED_DATA, mirror } from "../../workspace/files.ts";
import type { AppCopy, CopyOptions } from "../launcher/configure.ts";
import { copySource } from "./copy-source.ts";
import type { PortLock } from "./fixed-ports.ts";

/** The delivered start script, as a module. */
export interface Launcher {
  manifest: Manifest;
  configure(options: CopyOptions): Promise<AppCopy>;
}

export interface Project {
  /** A static site has none. */
  launcher?: Launcher;
  /** For a static site, where its pages begin. */
  path?: string;
  /** The app's folder, and the tests' folder in it. */
  root: string;
  tests: string;
}

/** It is delivered beside the bundle. */
const QUERY_SCRIPT = join(import.meta.dirname, "query-sqlite.cjs");
/** Enough to find tools and a model. A shell's `DATABASE_URL` would lead a test to someone's real data. */
const PASSED_ON =
  /^(PATH|HOME|USER|TMPDIR|LANG|LC_\w+|TZ|LD_LIBRARY_PATH|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|\w+_PROXY|(ANTHROPIC|ASDF|MISE|NODENV|NVM|PYENV|RBENV|RUSTUP|UV|VOLTA)_\w+)$/i;

export interface TestedApp {
  app: App;
  /** Stops its processes until the next `reset`. */
  halt(): Promise<unknown>;
}

/** The app, run from a copy in `folder`. It is installed and seeded once, and `reset` puts that state back. */
export async function disposableApp(project: Project, folder: string, lock: PortLock): Promise<TestedApp> {
  const { launcher, root, tests } = project;
  if (!launcher) {
    lock.hasFixedPort = false;
    await copySite(root, folder, tests);
    const site = await staticSite(folder, 1).launch();
    return { app: { ...site, url: site.url + encodedPath(project.path) }, halt: async () => {} };
  }
  const [live, seeded] = [join(folder, "live"), join(folder, "seeded")];
  const [logFile, failureFile] = [join(folder, "app.log"), join(folder, "failure.txt")];
  const place = { root: join(live, "app"), data: join(live, "data") };
  // Playwright starts a new worker after each failed test, and one failed install is enough.
  if (existsSync(failureFile)) throw new AppFailure(readFileSync(failureFile, "utf8"));
  mkdirSync(place.data, { recursive: true });
  const output = openSync(logFile, "a");
  const logs = (): string => readFileSync(logFile, "utf8").slice(-4000);
  const withLog = (error: unknown): never => {
    throw new AppFailure(`${messageOf(error)}\n${logs()}`);
  };
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL = "https://api.anthropic.com" } = process.env;
  const modelAccess = ANTHROPIC_API_KEY ? { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } : undefined;

  const settingsFile = join(tests, ".env");
  const settings = existsSync(settingsFile) ? parseEnv(readFileSync(settingsFile, "utf8")) : {};

  const installAndSeed = async (services: AppCopy): Promise<void> => {
    const usualData = join(root, DELIVERED_DATA);
    const ownData = [usualData, resolve(process.env.DATA_DIR ?? usualData)];
    await copySource(root, place.root, [tests, join(root, ".git"), ...ownData]);
    const installer = await launcher.configure({
      ...place,
      output,
      env: { ...passedOn(/^(npm|pip|yarn|xdg)_|CA_BUNDLE$/i), ...settings },
    });
    try {
      await installer.runEach("install").catch(withLog);
      await services.runEach("seed").catch(withLog);
    } catch (error) {
      writeFileSync(failureFile, messageOf(error));
      throw error;
    }
    await mirror(live, seeded);
  };

  let halt: TestedApp["halt"] | undefined;
  const app = await managedApp(launcher.manifest, modelAccess, async (fakes) => {
    // Bash reads this before each command. An earlier version's launcher fixes the variables once and for all.
    const BASH_ENV = join(folder, "withheld.sh");
    const withhold = (names: readonly string[] = []): void =>
      writeFileSync(BASH_ENV, `unset BASH_ENV ${names.join(" ")}\n`);
    withhold();
    const services = await launcher.configure({
      ...place,
      output,
      env: { ...passedOn(), ...settings, ...fakes, BASH_ENV },
    });
    if (!existsSync(seeded)) await installAndSeed(services);
    const { urls, databaseUrl } = services;
    const given = [...Object.values(urls), databaseUrl ?? []].flat().map((url) => Number(new URL(url).port));
    halt = services.stop;
    return {
      urls,
      start(withheld) {
        withhold(withheld);
        return lock.watch(services.start, given).catch(withLog);
      },
      stop: services.stop,
      async freshen() {
        await mirror(seeded, live);
        writeFileSync(logFile, "");
      },
      queryPostgres: databaseUrl ? (sql) => queryPostgres(databaseUrl, sql) : undefined,
      querySqlite: (file, sql) => querySqlite(join(place.data, file), sql),
      logs,
      async dispose() {
        await services.stop();
        closeSync(output);
      },
    };
  });
  return { app, halt: async () => halt?.() };
}

function passedOn(...also: RegExp[]): NodeJS.ProcessEnv {
  const isPassedOn = (name: string): boolean => [PASSED_ON, ...also].some((pattern) => pattern.test(name));
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isPassedOn(name)));
}

async function querySqlite(file: string, sql: string): ReturnType<App["query"]> {
  const values = [QUERY_SCRIPT, createRequire(import.meta.url).resolve("node-sqlite3-wasm"), file];
  const running = promisify(execFile)(process.execPath, values, { timeout: 20_000, maxBuffer: 64_000_000 });
  running.child.stdin?.end(sql);
  const { stdout } = await running.catch((error) => Promise.reject(new Error(error.stderr || error.message)));
  return JSON.parse(stdout);
}

/** An app that someone else runs. Its other services are found as it finds them: `api` at `API_URL`. */
export function appAt(url: string, manifest?: Manifest): App {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new Error(`BASE_URL must be an address like http://localhost:4700, not "${url}".`);
  }
  const urls = Object.keys(manifest?.services ?? {}).flatMap((name) => {
    const address = name === manifest?.open ? url : process.env[urlVariable(name)];
    return address ? [[name, address]] : [];
  });
  const refuse = (): Promise<never> => Promise.reject(new Error("This needs an app that the tests started."));
  const nothing = async (): Promise<void> => {};
  return {
    url,
    services: Object.fromEntries(urls),
    restart: refuse,
    query: refuse,
    reset: nothing,
    stop: nothing,
    logs: () => "",
  };
}
