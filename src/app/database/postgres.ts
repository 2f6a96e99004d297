import { randomBytes } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { chown, mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "pg";
import which from "which";
import { UsageError } from "../../domain/util/errors.ts";
import { NOBODY } from "../../sandbox/access.ts";
import { type Confined, keepLog } from "../../sandbox/process.ts";
import { finish, type Sandbox } from "../../sandbox/sandbox.ts";
import { remove } from "../../workspace/files.ts";
import { holdPort, releasePort } from "../ports.ts";
import { queryPostgres } from "./postgres-query.ts";

const DEBIAN = "/usr/lib/postgresql";
const RECOVERY_MS = 30_000;
/** Every database here is disposable, so durability would only cost time. */
const TUNING = [
  "fsync=off",
  "synchronous_commit=off",
  "full_page_writes=off",
  "unix_socket_directories=",
  "listen_addresses=127.0.0.1",
  "max_connections=200",
];

/** One of the private server's databases. It does not exist until it is first renewed. */
export interface Database {
  readonly name: string;
  readonly url: string;
  /** Drops it and makes it again: empty, or as a copy of `template`. */
  renew(template?: Database): Promise<void>;
  /** Lets nobody connect again, so that it can only be copied. */
  seal(): Promise<void>;
  query(sql: string): Promise<Record<string, unknown>[]>;
  drop(): Promise<void>;
}

export function findPostgres(path: string | undefined): string {
  const versions = existsSync(DEBIAN)
    ? readdirSync(DEBIAN).sort((first, second) => Number(second) - Number(first))
    : [];
  const candidates = [
    which.sync("initdb", { path, nothrow: true }),
    ...versions.map((version) => join(DEBIAN, version, "bin/initdb")),
  ];
  const initdb = candidates.find((candidate) => candidate && existsSync(candidate));
  if (initdb) return dirname(initdb);
  const fix = process.platform === "darwin" ? "brew install postgresql" : "sudo apt-get install postgresql";
  throw new UsageError(`The app needs PostgreSQL's server, and initdb was not found. Install it: ${fix}`);
}

/** A private server from the machine's own PostgreSQL, started when the first database is asked for. */
export class Postgres {
  readonly #sandbox: Sandbox;
  readonly #scratch: string;
  readonly #path: string | undefined;
  readonly #passwords = { harness: randomBytes(16).toString("hex"), app: randomBytes(16).toString("hex") };
  readonly #cleanUp: (() => unknown)[] = [];
  #port?: Promise<number>;
  #server?: Confined;

  constructor(sandbox: Sandbox, scratch: string, path: string | undefined) {
    this.#sandbox = sandbox;
    this.#scratch = scratch;
    this.#path = path;
  }

  async database(): Promise<Database> {
    this.#port ??= this.#start();
    const port = await this.#port;
    const name = `app_${randomBytes(6).toString("hex")}`;
    const url = this.#url(port, "app", name);
    const drop = `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`;
    return {
      name,
      url,
      renew: async (template) => {
        await this.#administer(
          port,
          "postgres",
          drop,
          `CREATE DATABASE ${name} TEMPLATE ${template?.name ?? "template0"}`,
          `GRANT ALL ON DATABASE ${name} TO app`,
        );
        if (!template) await this.#administer(port, name, "ALTER SCHEMA public OWNER TO app");
      },
      seal: () =>
        this.#administer(
          port,
          "postgres",
          `ALTER DATABASE ${name} ALLOW_CONNECTIONS false`,
          `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${name}'`,
        ),
      query: (sql) => queryPostgres(url, sql),
      drop: () => this.#administer(port, "postgres", drop),
    };
  }

  /** A sentence on each query that was ended for passing a bound. Each time the server drops all its connections. */
  get breaches(): readonly string[] {
    return this.#server?.breaches ?? [];
  }

  async stop(): Promise<void> {
    await this.#port?.catch(() => {});
    for (const step of this.#cleanUp.splice(0).reverse()) await step();
  }

  #url(port: number, user: "harness" | "app", database: string): string {
    return `postgresql://${user}:${this.#passwords[user]}@127.0.0.1:${port}/${database}`;
  }

  async #administer(port: number, database: string, ...statements: string[]): Promise<void> {
    const client = await this.#connect(this.#url(port, "harness", database));
    try {
      for (const statement of statements) await client.query(statement);
    } finally {
      await client.end();
    }
  }

  /** After a query was killed, the server takes a moment to recover. */
  async #connect(connectionString: string): Promise<Client> {
    const { default: pg } = await import("pg");
    for (const deadline = Date.now() + RECOVERY_MS; ; await sleep(100)) {
      const client = new pg.Client({ connectionString, ssl: false }).on("error", () => {});
      try {
        await client.connect();
        return client;
      } catch (error) {
        if (this.breaches.length === 0 || Date.now() > deadline) throw error;
      }
    }
  }

  async #start(): Promise<number> {
    const bin = findPostgres(this.#path);
    // PostgreSQL refuses root. With no sandbox to disguise root it really runs as another user, who needs a way in.
    const needsOtherUser = process.getuid?.() === 0 && !this.#sandbox.isConfining;
    await mkdir(this.#scratch, { recursive: true });
    const home = await mkdtemp(join(needsOtherUser ? "/tmp" : this.#scratch, "whetstone-postgres-"));
    this.#cleanUp.push(() => remove(home));
    if (needsOtherUser) await chown(home, NOBODY, NOBODY);
    await writeFile(join(home, "password"), this.#passwords.harness);
    const network = await this.#sandbox.openNetwork("app");
    this.#cleanUp.push(() => network.close());
    const start = await this.#sandbox.confine({ home, notRoot: true, network, runsCommands: true });
    const options = { cwd: home, env: { LANG: "C", LC_ALL: "C" } };
    const init = ["-D", "data", "-U", "harness", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-sync"];
    const { code, log: initLog } = await finish(start([join(bin, "initdb"), ...init], options), 300);
    if (code !== 0) throw new Error(`PostgreSQL's initdb failed: ${initLog}`);

    const port = await holdPort();
    await network.publish(port, port);
    const server = start(
      [join(bin, "postgres"), "-D", "data", "-p", String(port), ...TUNING.flatMap((setting) => ["-c", setting])],
      options,
    );
    this.#server = server;
    this.#cleanUp.push(
      () => releasePort(port),
      () => server.stop(),
    );
    const log = keepLog(server.child.stdout, server.child.stderr);
    for (const deadline = Date.now() + 90_000; !log().includes("ready to accept connections"); await sleep(50)) {
      if (server.child.exitCode !== null || Date.now() > deadline)
        throw new Error(`PostgreSQL did not start: ${log()}`);
    }
    await this.#administer(port, "postgres", `CREATE ROLE app LOGIN PASSWORD '${this.#passwords.app}'`);
    return port;
  }
}
