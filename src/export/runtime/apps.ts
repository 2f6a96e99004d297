import { execFile } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { queryPostgres } from "../../app/database/postgres-query.ts";
import { openMailbox } from "../../app/fakes/mailbox.ts";
import { openAppModel } from "../../app/fakes/model.ts";
import type { App } from "../../domain/ports/app.ts";
import type { Manifest } from "../../domain/settings/manifest.ts";
import { AppFailure, messageOf } from "../../domain/util/errors.ts";
import { copyOver, copySource } from "./copies.ts";

/** The delivered start script, as a module. */
export interface Launcher {
  manifest: Manifest;
  configure(options: { root: string; data: string; output: number; env: NodeJS.ProcessEnv }): Promise<{
    url: string;
    urls: Record<string, string>;
    databaseUrl?: string;
    runEach(phase: "install" | "seed"): Promise<void>;
    start(): Promise<void>;
    stop(): Promise<unknown>;
  }>;
}

export interface Project {
  launcher: Launcher;
  /** The app's folder, and the tests' folder in it. */
  root: string;
  tests: string;
}

const QUERY_SCRIPT = fileURLToPath(new URL("../../query-sqlite.cjs", import.meta.url));
/** Enough to find tools and a model. A shell's `DATABASE_URL` would lead a test to someone's real data. */
const PASSED_ON =
  /^(PATH|HOME|USER|TMPDIR|LANG|LC_\w+|TZ|LD_LIBRARY_PATH|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|\w+_PROXY|(ANTHROPIC|ASDF|MISE|NODENV|NVM|PYENV|RBENV|RUSTUP|UV|VOLTA)_\w+)$/i;

/** The app, run from a copy in `folder`. It is installed and seeded once, and `reset` puts that state back. */
export async function disposableApp({ launcher, root, tests }: Project, folder: string): Promise<App> {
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
  const passedOn = (...also: RegExp[]): NodeJS.ProcessEnv =>
    Object.fromEntries(Object.entries(process.env).filter(([name]) => [PASSED_ON, ...also].some((p) => p.test(name))));
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL = "https://api.anthropic.com" } = process.env;
  const mailbox = await openMailbox();
  const model = await openAppModel(ANTHROPIC_API_KEY ? { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } : undefined);
  const services = await launcher.configure({
    ...place,
    output,
    env: { ...passedOn(), ...model.environment, ...mailbox.environment },
  });

  if (!existsSync(seeded)) {
    const ownData = [join(root, ".data"), resolve(process.env.DATA_DIR ?? join(root, ".data"))];
    await copySource(root, place.root, [tests, join(root, ".git"), ...ownData]);
    const installer = await launcher.configure({ ...place, output, env: passedOn(/^(npm|pip|yarn|xdg)_|CA_BUNDLE$/i) });
    try {
      await installer.runEach("install").catch(withLog);
      await services.runEach("seed").catch(withLog);
    } catch (error) {
      writeFileSync(failureFile, messageOf(error));
      throw error;
    }
    await copyOver(live, seeded);
  }

  return {
    url: services.url,
    services: services.urls,
    logs,
    scriptModel: model.script,
    mails: mailbox.mails,
    async restart() {
      await services.stop();
      await services.start().catch(withLog);
    },
    async reset() {
      await services.stop();
      model.script([]);
      mailbox.mails.length = 0;
      await copyOver(seeded, live);
      writeFileSync(logFile, "");
      await services.start().catch(withLog);
    },
    async query(sql) {
      if (services.databaseUrl) return queryPostgres(services.databaseUrl, sql);
      const { database } = launcher.manifest;
      if (!database) throw new Error("The app names no database.");
      const sqlite = createRequire(import.meta.url).resolve("node-sqlite3-wasm");
      const values = [QUERY_SCRIPT, sqlite, join(place.data, database)];
      const running = promisify(execFile)(process.execPath, values, { timeout: 20_000, maxBuffer: 64_000_000 });
      running.child.stdin?.end(sql);
      const { stdout } = await running.catch((error) => Promise.reject(new Error(error.stderr || error.message)));
      return JSON.parse(stdout);
    },
    async stop() {
      await services.stop();
      model.close();
      mailbox.close();
      closeSync(output);
    },
  };
}

/** An app that someone else runs. Its other services are found as it finds them: `api` at `API_URL`. */
export function appAt(url: string, { services, open }: Manifest): App {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new Error(`BASE_URL must be an address like http://localhost:4700, not "${url}".`);
  }
  const urls = Object.keys(services).flatMap((name) => {
    const address = name === open ? url : process.env[`${name.toUpperCase().replaceAll("-", "_")}_URL`];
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
