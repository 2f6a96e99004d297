import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll } from "vitest";
import { findHeadlessChromium, launchBrowser } from "../../src/browser/engine/chromium.ts";
import { sweep, sweepAfter } from "../../src/sweep/sweep.ts";
import { startApp } from "./browser.ts";

const HEAD = `<html lang="en"><title>Test</title><link rel="icon" href="data:,"><body>`;

/** A source of one app, from a table of routes: a page's body, or a function that answers the request itself. */
export function site(routes, overrides) {
  const pages = Object.entries(routes).map(([path, route]) => [path, typeof route === "string" ? HEAD + route : route]);
  const source = {
    capacity: 1,
    apps: [],
    async launch() {
      source.app = await startApp(Object.fromEntries(pages), overrides);
      source.apps.push(source.app);
      return source.app;
    },
  };
  return source;
}

/** An origin of the test's own that the browser may reach and that never answers, like a CDN when offline. */
async function unreachableOrigin() {
  const server = createServer().on("connection", (socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, origin: `http://127.0.0.1:${server.address().port}` };
}

export function sweeper() {
  const held = {};
  beforeAll(async () => {
    held.outside = await unreachableOrigin();
    held.browser = await launchBrowser({
      executablePath: await findHeadlessChromium(),
      allowOrigins: [held.outside.origin],
    });
  });
  afterAll(async () => {
    await held.browser.close();
    held.outside.server.close();
  });
  return {
    run: (source, options) => sweep({ browser: held.browser, source, ...options }),
    runAfter: (memory, source, options) => sweepAfter(memory, { browser: held.browser, source, ...options }),
    offline: () => held.outside.origin,
  };
}

/** Every finding but axe's, as sorted lines. */
export const lines = ({ findings }) =>
  findings
    .filter(({ kind }) => kind !== "accessibility")
    .map(({ severity, kind, target }) => `${severity} ${kind} ${target}`)
    .sort();
