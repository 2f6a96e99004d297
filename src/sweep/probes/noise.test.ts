import { expect, test } from "vitest";
import { lines, site, sweeper } from "../../../test/support/sweep-site.ts";

const { run, offline } = sweeper();

test("a feed is not judged as a page", async () => {
  const feed = `<rss><link>${"a".repeat(400)}</link></rss>`;
  const result = await run(
    site({
      "/": `<main><h1>Blog</h1><a href="/feed">Feed</a></main>`,
      "/feed": (_, response) => response.writeHead(200, { "content-type": "application/xml" }).end(feed),
    }),
  );
  expect(result.pages).toBe(2);
  expect(result.findings.filter(({ target }) => target.startsWith("/feed"))).toEqual([]);
});

test("a page that keeps nothing is one finding, which names its other forms", async () => {
  const form = (name) =>
    `<form onsubmit="list.append(Object.assign(document.createElement('li'), { textContent: this.text.value })); this.reset(); return false">
      <input name="text" aria-label="${name}"><button>Add ${name}</button></form>`;
  const { findings } = await run(site({ "/": `${form("task")}${form("note")}<ul id="list"></ul>` }));
  expect(findings.filter(({ kind }) => kind === "lost-on-reload")).toMatchObject([
    { severity: "error", alsoAt: [expect.stringContaining("Add")] },
  ]);
});

test("one missing script is one doubt, with a count", async () => {
  const buttons = [..."ABCDEF"].map((name) => `<button onclick="moment()">Show ${name}</button>`);
  const { unverified } = await run(site({ "/": `<script src="${offline()}/moment.js"></script>${buttons.join("")}` }));
  expect(unverified.filter((line) => line.includes("moment is not"))).toEqual([
    expect.stringMatching(/Also at .* and 2 more\.$/),
  ]);
});

test("a link that only a missing stylesheet would switch off is not followed", async () => {
  const result = await run(
    site({
      "/": `<link rel="stylesheet" href="${offline()}/bootstrap.css">
        <ul><li class="disabled"><a href="/None">Newer</a></li><li><a href="/gone">Older</a></li></ul>`,
    }),
  );
  expect(lines(result)).toEqual([`error failed-request /: link "Older" (GET /gone)`]);
});

test("a service that is not running excuses only the failure that it caused", async () => {
  let log = "";
  const fails = (line) => (_, response) => {
    log += line;
    response.writeHead(500).end("Sorry");
  };
  const routes = {
    "/": ["export", "silent", "bug", "proxy"].map((name) => `<p><a href="/${name}">${name}</a></p>`).join(""),
    "/export": fails("ConnectionError: Error 111 connecting to localhost:6379. Connection refused.\n"),
    "/silent": fails(""),
    "/bug": fails("KeyError: 'name'\n"),
    "/proxy": fails("Error: connect ECONNREFUSED 127.0.0.1:8000\n"),
  };
  const result = await run(site(routes, { logs: () => log }));
  expect(lines(result)).toEqual(
    ["bug", "proxy", "silent"].map((name) => `error failed-request /: link "${name}" (GET /${name})`),
  );
  expect(result.unverified).toEqual([expect.stringMatching(/"export".* 500, .* Redis/)]);
});
