import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { folderSite, startApp } from "./browser.ts";

export const APPS = join(import.meta.dirname, "../apps");

/** An `AppSource` for the `broken` or `fixed` twin of an app in test/apps. */
export function twinSource(name, twin) {
  const folder = join(APPS, name, twin);
  const server = join(folder, "server.mjs");
  return { capacity: 1, launch: () => (existsSync(server) ? startServer(server) : startApp(folderSite(folder))) };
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
