import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasExited } from "../../app/readiness.ts";
import type { Shell, Shells } from "./shells.ts";

/** PostgreSQL refuses root, so root is disguised. */
const POSTGRES = `set -e
bin=$(dirname "$(command -v initdb || ls /usr/lib/postgresql/*/bin/initdb | sort -V | tail -1)")
if [ "$(id -u)" = 0 ]; then as="unshare --map-user=65534 --map-group=65534"; fi
[ -f postgres/PG_VERSION ] || $as "$bin/initdb" -D postgres -U app -A scram-sha-256 --pwfile=postgres-password -E UTF8 --locale=C
exec $as "$bin/postgres" -D postgres -h 127.0.0.1 -p "$PORT" -k ""`;

export interface PrivatePostgres {
  url: string;
  start(shells: Shells, env: NodeJS.ProcessEnv): Promise<Shell>;
}

/** A private server that keeps its files in the data folder. */
export function postgresIn(data: string, port: number): PrivatePostgres {
  const [passwordFile, pidFile] = [join(data, "postgres-password"), join(data, "postgres/postmaster.pid")];
  if (!existsSync(passwordFile)) writeFileSync(passwordFile, crypto.randomUUID(), { mode: 0o600 });
  return {
    url: `postgresql://app:${readFileSync(passwordFile, "utf8")}@127.0.0.1:${port}/postgres`,
    async start(shells, env) {
      const server = await shells.start(POSTGRES, data, { ...env, PORT: String(port) });
      const ready = new RegExp(`^${server.child.pid}\\n[^]*\\nready`);
      while (!(existsSync(pidFile) && ready.test(readFileSync(pidFile, "utf8")))) {
        if (hasExited(server.child))
          throw new Error("PostgreSQL did not start. Install its server, or set APP_DATABASE_URL.");
        await sleep(25);
      }
      return server;
    },
  };
}
