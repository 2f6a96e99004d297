// Starts this app: `node start.mjs`. It installs what the app needs, and keeps its data in .data/.
// Set PORT to choose the port, and DATA_DIR to keep the data somewhere else.
import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { createServer } from "node:net";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const manifest = JSON.parse("{}");

const thisFile = fileURLToPath(import.meta.url);
const services = Object.entries(manifest.services);
// Ends a command and all that it started once this script is gone, even if it was killed.
const WATCHER = `( (trap '' TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & ); exec 3<&-`;

// A private server in the data folder. PostgreSQL refuses root, so root is disguised.
const POSTGRES = `set -e
bin=$(dirname "$(command -v initdb || ls /usr/lib/postgresql/*/bin/initdb | sort -V | tail -1)")
if [ "$(id -u)" = 0 ]; then as="unshare --map-user=65534 --map-group=65534"; fi
cd "$DATA_DIR"
[ -f postgres/PG_VERSION ] || $as "$bin/initdb" -D postgres -U app -A scram-sha-256 --pwfile=postgres-password -E UTF8 --locale=C
exec $as "$bin/postgres" -D postgres -h 127.0.0.1 -p "$PORT" -k ""`;

function passwordIn(data) {
  const file = join(data, "postgres-password");
  mkdirSync(data, { recursive: true });
  if (!existsSync(file)) writeFileSync(file, crypto.randomUUID(), { mode: 0o600 });
  return readFileSync(file, "utf8");
}

/** Gives each service a free port, and returns what can be done with one copy of the app. */
export async function configure({
  data,
  root = dirname(thisFile),
  port = 0,
  output = "inherit",
  env: base = process.env,
}) {
  const ports = {};
  for (const [name] of services)
    ports[name] = await freePort((name === manifest.open && port) || randomInt(20_000, 32_000), ports);
  const urls = Object.fromEntries(services.map(([name]) => [name, `http://localhost:${ports[name]}`]));
  const urlVariables = services.map(([name]) => [`${name.toUpperCase().replaceAll("-", "_")}_URL`, urls[name]]);
  const env = { ...base, ...Object.fromEntries(urlVariables), HOST: "127.0.0.1", DATA_DIR: data };
  const running = new Set();
  const ownsPostgres = manifest.postgres && !base.APP_DATABASE_URL;
  const postgres = ownsPostgres && {
    PORT: String(await freePort(randomInt(20_000, 32_000), ports)),
    PGPASSWORD: passwordIn(data),
  };
  // A shell's DATABASE_URL usually belongs to some other project.
  if (manifest.postgres)
    env.DATABASE_URL =
      base.APP_DATABASE_URL ?? `postgresql://app:${postgres.PGPASSWORD}@127.0.0.1:${postgres.PORT}/postgres`;

  function shell(name, script, own = { PORT: String(ports[name]) }) {
    mkdirSync(data, { recursive: true });
    const child = spawn("bash", ["-c", `${WATCHER}\n${script}`], {
      cwd: join(root, manifest.services[name]?.dir ?? "."),
      env: { ...env, ...own },
      stdio: ["ignore", output, output, "pipe"],
      detached: true,
    });
    running.add(child);
    const forget = () => running.delete(child) && child.stdio[3]?.destroy();
    return child.on("exit", forget).on("error", forget);
  }

  async function startPostgres() {
    const child = shell("", POSTGRES, postgres);
    const pidFile = join(data, "postgres/postmaster.pid");
    const isReady = () =>
      existsSync(pidFile) && new RegExp(`^${child.pid}\\n[^]*\\nready`).test(readFileSync(pidFile, "utf8"));
    while (!isReady()) {
      if (!running.has(child))
        throw new Error("PostgreSQL did not start. Install its server, or set APP_DATABASE_URL.");
      await sleep(25);
    }
    return child;
  }

  return {
    databaseUrl: manifest.postgres ? env.DATABASE_URL : undefined,
    url: urls[manifest.open],
    urls,
    async runEach(phase) {
      const server = postgres && (await startPostgres());
      for (const [name, service] of services.filter(([, each]) => each[phase])) {
        const [code] = await once(shell(name, `set -e\n${service[phase]}`), "exit");
        if (code !== 0) throw new Error(`The ${phase} command of "${name}" failed: ${service[phase]}`);
      }
      if (server) await stopGroup(server);
    },
    async start() {
      if (postgres) await startPostgres();
      for (const [name, { start, ready }] of services) {
        const child = shell(name, `trap exit TERM\n${start}`);
        for (const deadline = Date.now() + 90_000; !(await answers(ports[name], ready)); await sleep(25)) {
          if (!running.has(child) || Date.now() > deadline) throw new Error(`"${name}" did not start: ${start}`);
        }
      }
    },
    ended: () => Promise.race([...running].map((child) => once(child, "exit"))),
    stop: () => Promise.all([...running].map(stopGroup)),
  };
}

async function stopGroup(child) {
  const signal = (name) => {
    try {
      process.kill(-child.pid, name);
    } catch {}
  };
  signal("SIGTERM");
  await Promise.race([once(child, "exit"), sleep(3000, undefined, { ref: false })]);
  signal("SIGKILL");
}

/** The first free port from the one wanted. Ports that the system hands out could be taken during a restart. */
async function freePort(wanted, held) {
  for (let port = wanted; ; port++) {
    if (Object.values(held).includes(port)) continue;
    if ((await isFree(port)) && (await isFree(port, "127.0.0.1")) && (await isFree(port, "::1"))) return port;
  }
}

async function isFree(port, host) {
  const server = createServer();
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    if (error.code === "EACCES") throw new Error(`You may not listen on port ${port}. Set PORT to one above 1023.`);
    return error.code !== "EADDRINUSE";
  }
  await once(server.close(), "close");
  return true;
}

function answers(port, ready) {
  const ask = (host) =>
    new Promise((done, fail) => {
      const headers = { host: `localhost:${port}`, accept: "text/html,*/*" };
      get({ host, port, headers, path: encodeURI(ready ?? "/"), signal: AbortSignal.timeout(10_000) }, (response) => {
        done(response.statusCode < (ready ? 400 : 500));
        response.destroy();
      }).on("error", fail);
    });
  return Promise.any([ask("127.0.0.1"), ask("::1")]).catch(() => false);
}

async function main() {
  const data = resolve(process.env.DATA_DIR || join(dirname(thisFile), ".data"));
  const port = Number(process.env.PORT || 4700);
  if (!Number.isInteger(port) || port < 1 || port > 65_535) {
    throw new Error(`PORT must be a number from 1 to 65535, not "${process.env.PORT}".`);
  }
  // Only a new folder is seeded. The mark stays until that has worked.
  const unseeded = join(data, ".unseeded");
  mkdirSync(data, { recursive: true });
  if (readdirSync(data).length === 0) {
    writeFileSync(unseeded, "");
    writeFileSync(join(data, ".gitignore"), "*\n");
  }
  const app = await configure({ data, port });
  let leaving;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => (leaving ??= app.stop().then(() => process.exit(0))));
  }
  try {
    await app.runEach("install");
    if (existsSync(unseeded)) await app.runEach("seed");
    rmSync(unseeded, { force: true });
    await app.start();
    if (!app.url.endsWith(`:${port}`)) console.log(`\nPort ${port} is taken.`);
    console.log(`\nOpen ${app.url} (Ctrl-C stops it)`);
    await app.ended();
    throw new Error("The app has stopped.");
  } finally {
    await (leaving ?? app.stop());
  }
}

if (process.argv[1] && existsSync(process.argv[1]) && realpathSync(process.argv[1]) === thisFile) {
  await main().catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
