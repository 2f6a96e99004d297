import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { folderSite, startApp } from "./browser.ts";

export const APPS = join(import.meta.dirname, "../apps");

const SERVERS = {
  "reorder-route/broken": import.meta.resolve("../apps/reorder-route/broken/server.mjs"),
  "reorder-route/fixed": import.meta.resolve("../apps/reorder-route/fixed/server.mjs"),
};

/** An `AppSource` for the `broken` or `fixed` twin of an app in test/apps. */
export function twinSource(name, twin) {
  const server = SERVERS[`${name}/${twin}`];
  return {
    capacity: 1,
    launch: () => (server ? startServer(fileURLToPath(server)) : startApp(folderSite(join(APPS, name, twin)))),
  };
}

async function startServer(script) {
  let child = null;
  async function start(port) {
    child = spawn(process.execPath, [script], { env: { PORT: port } });
    return String(await once(child.stdout, "data")).trim();
  }
  async function stop() {
    child.kill();
    await once(child, "exit");
  }
  const url = await start("0");
  const restart = () => stop().then(() => start(new URL(url).port));
  return { url, services: { api: url }, restart, reset: restart, stop, logs: () => "" };
}
