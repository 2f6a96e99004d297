// Starts this app: `node start.mjs`. It installs what the app needs, and keeps its data in .data/.
// Set PORT to choose the port, and DATA_DIR to keep the data somewhere else.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { createServer } from "node:net";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const manifest = JSON.parse("{}");

const thisFile = fileURLToPath(import.meta.url);
const services = Object.entries(manifest.services);

/** Gives each service a free port, and returns what can be done with one copy of the app. */
export async function configure({
  data,
  root = dirname(thisFile),
  port = 0,
  output = "inherit",
  env: base = process.env,
}) {
  const ports = {};
  for (const [name] of services) ports[name] = await freePort(name === manifest.open ? port : 0);
  const urls = Object.fromEntries(services.map(([name]) => [name, `http://localhost:${ports[name]}`]));
  const urlVariables = services.map(([name]) => [`${name.toUpperCase().replaceAll("-", "_")}_URL`, urls[name]]);
  const env = { ...base, ...Object.fromEntries(urlVariables), HOST: "127.0.0.1", DATA_DIR: data };
  const running = new Set();

  function shell(name, script) {
    mkdirSync(data, { recursive: true });
    const child = spawn("bash", ["-c", script], {
      cwd: join(root, manifest.services[name].dir),
      env: { ...env, PORT: String(ports[name]) },
      stdio: ["ignore", output, output],
      detached: true,
    });
    running.add(child);
    return child.on("exit", () => running.delete(child));
  }

  return {
    url: urls[manifest.open],
    urls,
    async runEach(phase) {
      for (const [name, service] of services.filter(([, each]) => each[phase])) {
        const [code] = await once(shell(name, `set -e\n${service[phase]}`), "exit");
        if (code !== 0) throw new Error(`The ${phase} command of "${name}" failed: ${service[phase]}`);
      }
    },
    async start() {
      for (const [name, { start, ready }] of services) {
        const child = shell(name, `trap : TERM\n${start}`);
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

async function freePort(wanted) {
  const server = createServer();
  try {
    await once(server.listen(wanted), "listening");
  } catch (error) {
    if (wanted === 0) throw error;
    return freePort(0);
  }
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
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
  const data = resolve(process.env.DATA_DIR ?? join(dirname(thisFile), ".data"));
  const app = await configure({ data, port: Number(process.env.PORT ?? 4700) });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => app.stop().then(() => process.exit(0)));
  }
  try {
    await app.runEach("install");
    if (!existsSync(join(data, ".seeded"))) {
      await app.runEach("seed");
      mkdirSync(data, { recursive: true });
      writeFileSync(join(data, ".seeded"), "");
      // Keeps your data out of git.
      writeFileSync(join(data, ".gitignore"), "*\n");
    }
    await app.start();
    console.log(`\nOpen ${app.url} (Ctrl-C stops it)`);
    await app.ended();
  } catch (error) {
    console.error(error.message);
  }
  await app.stop();
  process.exitCode = 1;
}

if (process.argv[1] && realpathSync(process.argv[1]) === thisFile) await main();
