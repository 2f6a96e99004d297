import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { findHeadlessChromium, launchBrowser } from "../../src/browser/engine/chromium.ts";
import { replayAll } from "../../src/checks/replay.ts";
import { browserTools } from "../../src/checks/tool/browser-tool.ts";
import { Check } from "../../src/domain/checks/check.ts";

/** One browser for a test file. */
export function sharedBrowser(options = {}) {
  const holder = {};
  beforeAll(async () => {
    holder.browser = await launchBrowser({ executablePath: await findHeadlessChromium(), ...options });
  });
  afterAll(() => holder.browser.close());
  return holder;
}

/**
 * An app in this process. `site` is a page's HTML, or a map from path to HTML or to a handler
 * `(request, response, { memory, disk })`. A restart forgets `memory`; a reset forgets both.
 */
export async function startApp(site, { host = "127.0.0.1", name = host, ...overrides } = {}) {
  const routes = typeof site === "string" ? { "/": site } : site;
  const state = { memory: {}, disk: {} };
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    const route = routes[request.url.split("?")[0]] ?? routes["*"];
    if (typeof route === "function") return route(request, response, state);
    response.writeHead(route === undefined ? 404 : 200, { "content-type": "text/html; charset=utf-8" });
    response.end(route === undefined ? "Not found" : `<!doctype html>${route}`);
  });
  await once(server.listen(0, host), "listening");
  const url = `http://${name}:${server.address().port}/`;
  return {
    url,
    services: { web: url },
    server,
    requests,
    restart: async () => void Object.assign(state, { memory: {} }),
    reset: async () => void Object.assign(state, { memory: {}, disk: {} }),
    query: async () => state.disk.rows ?? [],
    logs: () => "",
    async stop() {
      server.closeAllConnections();
      server.close();
    },
    ...overrides,
  };
}

/** A site that serves a folder's files. */
export const folderSite = (folder) => ({
  async "*"(request, response) {
    const path = new URL(request.url, "http://app").pathname.replace(/\/$/, "/index.html");
    const type = { html: "text/html", js: "text/javascript", css: "text/css" }[path.split(".").at(-1)];
    const body = await readFile(join(folder, path)).catch(() => undefined);
    response.writeHead(body ? 200 : 404, type ? { "content-type": type } : {}).end(body);
  },
});

/** Replays one list of steps. A check that is meant to fail can be given little patience. */
export async function replaySteps(browser, site, steps, { app, use, ...options } = {}) {
  const source = { capacity: 1, launch: () => startApp(site, app) };
  const checks = [Check.parse({ title: "test", steps, ...(use && { use }) })];
  return (await replayAll({ browser, source, checks, setups: {}, ...options }))[0];
}

/** Calls the `browser` tool as a role's runner would. */
export function toolFor(browser, app, options = {}) {
  const { tool, close } = browserTools({ browser, app: async () => app, setups: () => ({}), ...options });
  return { tool, close, call: (input) => tool.run(tool.input.parse(input)) };
}
