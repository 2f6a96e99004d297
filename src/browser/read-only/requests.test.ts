import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { sharedBrowser, startApp } from "../../../test/support/browser.ts";
import { changesIn, RECORDS_SITE } from "../../../test/support/records-site.ts";
import { privateAuthority } from "../../../test/support/tls-and-proxy.ts";

const shared = sharedBrowser();

test("over TLS, no prefetch, redirect, picture, frame or worker reaches an address that changes something", async () => {
  const app = await startApp({
    ...RECORDS_SITE,
    "/": `${RECORDS_SITE["/"]}<img src="/hop"><iframe src="/hop"></iframe><script>
      const rules = Object.assign(document.createElement("script"), { type: "speculationrules" });
      rules.text = '{"prefetch":[{"urls":["/records/6/delete"]}]}';
      document.head.append(rules);
      new Worker("/worker")</script>`,
    "/worker": (_, response) =>
      response
        .writeHead(200, { "content-type": "text/javascript" })
        .end(`Promise.allSettled([fetch("/records/7/delete"), fetch("/hop")]).then(() => fetch("/deleted"))`),
  });
  const secure = privateAuthority().serve((request, response) => app.server.emit("request", request, response));
  await once(secure.listen(0, "127.0.0.1"), "listening");
  const url = `https://127.0.0.1:${secure.address().port}/`;
  const context = await shared.browser.openContext({ ...app, url, services: {}, readOnly: true });
  onTestFinished(() => Promise.all([context.close(), app.stop(), secure.close()]));
  const page = await context.newPage();
  await (await context.newCDPSession(page)).send("Security.setIgnoreCertificateErrors", { ignore: true });
  await page.goto(url);
  await vi.waitUntil(() => app.requests.includes("GET /deleted"), 60_000);
  expect([app.requests.filter((line) => line === "GET /hop").length, changesIn(app)]).toEqual([3, []]);
});
