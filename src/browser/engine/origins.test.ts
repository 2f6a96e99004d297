import { createHash } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { replaySteps, sharedBrowser, startApp, toolFor } from "../../../test/support/browser.ts";
import { steps } from "../../../test/support/browser-steps.ts";
import { findChromium, launchBrowser } from "./chromium.ts";
import { isPublicAddress, originFor, pathOf, resolvePath } from "./origins.ts";

const shared = sharedBrowser();

describe("address rules", () => {
  test("only addresses of the open internet are public", () => {
    const inner = ["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"];
    const inner6 = ["::1", "::", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "name"];
    expect([...inner, ...inner6].filter(isPublicAddress)).toEqual([]);
    expect(["93.184.216.34", "2606:4700::1"].every(isPublicAddress)).toBe(true);
  });

  test("an origin is a host and a port, and loopback names stand for each other", () => {
    const isOwn = (url) => Boolean(originFor(new URL(url), [new URL("http://localhost:3000")]));
    expect(["http://127.0.0.1:3000/a", "ws://[::1]:3000", "http://localhost:3000"].every(isOwn)).toBe(true);
    const others = [
      "http://localhost:3001",
      "http://localhost",
      "http://localhost.example:3000",
      "file:///etc",
      "ftp://localhost:3000",
    ];
    expect([...others, "http://localhost:3000@example.com"].filter(isOwn)).toEqual([]);
  });

  test.each([
    ["http://app/", "/a?b=1", "http://app/a?b=1"],
    ["http://app/shop", "/cart", "http://app/shop/cart"],
    ["http://app/shop/", "/shop/cart", "http://app/shop/cart"],
    ["http://app/shop/index.html", "cart.html", "http://app/shop/cart.html"],
    ["http://app/shop/page.html", "/#/active", "http://app/shop/page.html#/active"],
    ["http://app/", "//other/a", "http://app/other/a"],
  ])("under %s, %s is %s", (base, path, url) => {
    expect(resolvePath(base, path).href).toBe(url);
    expect(resolvePath(base, pathOf(base, url)).href).toBe(url);
  });
});

const redirectTo = (location) => (_, response) => response.writeHead(302, { location }).end();

/** Accepts WebSockets, greets each, and keeps what they send. */
function acceptSockets({ server }) {
  const seen = { frames: 0 };
  server.on("upgrade", ({ headers }, socket) => {
    const accept = createHash("sha1")
      .update(`${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
      .digest("base64");
    socket.write(
      `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
    socket.write(Buffer.from([0x81, 2, ...Buffer.from("hi")]));
    socket.on("data", () => seen.frames++).on("error", () => {});
  });
  return seen;
}

describe.concurrent("the guard", () => {
  test("no request, redirect, popup, socket, worker or API step reaches another loopback server", async () => {
    const other = await startApp("Secret");
    let connections = 0;
    other.server.on("connection", () => connections++);
    const app = await startApp({
      "/": `<h1>Home</h1><img src="${other.url}"><iframe src=/away></iframe><a id=away href=/away>Away</a>
        <a id=popup href=/away target=_blank>Popup</a><p id=failed>0</p><script>const fail=()=>failed.textContent++;
        fetch('/away',{mode:'no-cors'}).catch(fail); new WebSocket('${other.url.replace("http", "ws")}').onerror=fail;
        new Worker('/worker').onmessage=fail</script>`,
      "/worker": (_, response) =>
        response
          .writeHead(200, { "content-type": "text/javascript" })
          .end(`fetch("${other.url}",{mode:"no-cors"}).catch(()=>postMessage(0))`),
      "/away": redirectTo(other.url),
    });
    const { call, close } = toolFor(shared.browser, app);
    const { text } = await call({
      steps: steps`
      expect: text, target: "#failed", equals: 3
      do: click, target: "#popup"
      do: click, target: "#away"
      expect: text, target: h1, equals: Home`,
    });
    expect(text).toContain("All 4 steps passed");
    expect(text).toContain(`did not leave the app for ${other.url}`);
    for (const step of [
      { do: "api", path: "/away" },
      { do: "api", path: other.url },
      { do: "goto", path: other.url },
      { do: "goto", path: `file://${import.meta.filename}` },
    ]) {
      expect((await call({ steps: [step] })).text).toMatch(/failed: .*(outside|out of) the app/);
    }
    expect(connections).toBe(0);
    await Promise.all([close(), app.stop(), other.stop()]);
  });

  test("an origin that the user allows is reached", async () => {
    const other = await startApp("<h1>Sign in</h1>");
    const browser = await launchBrowser({ executablePath: await findChromium(), allowOrigins: [other.url] });
    const result = await replaySteps(browser, { "/": redirectTo(other.url) }, [
      { expect: "text", target: "h1", equals: "Sign in" },
    ]);
    expect(result).toEqual({ status: "passed" });
    await Promise.all([browser.close(), other.stop()]);
  });

  const WRITER = `<p id=said>-</p><button onclick="said.textContent='saved';navigator.sendBeacon('/b');fetch('/save',{method:'POST'});socket.send('x')">Save</button>
    <script>const socket=new WebSocket('ws://'+location.host);socket.onmessage=({data})=>said.textContent=data</script>`;

  test.each([true, false])("with readOnly %s, writes and socket messages", async (readOnly) => {
    const app = await startApp(WRITER, { readOnly });
    const sockets = acceptSockets(app);
    const blocked = [];
    const context = await shared.browser.openContext(app, {
      onBlockedWrite: (request) => blocked.push(request.split(" ")[0]),
    });
    const page = await context.newPage();
    await page.goto(app.url);
    await page.getByText("hi").waitFor();
    await page.getByRole("button").click();
    const arrived = () => sockets.frames + app.requests.filter((line) => line.startsWith("POST")).length;
    await vi.waitUntil(() => blocked.length + arrived() >= 3, 60_000);
    expect(arrived()).toBe(readOnly ? 0 : 3);
    expect(blocked.sort()).toEqual(readOnly ? ["POST", "POST", "WebSocket"] : []);
    await context.close();
    await app.stop();
  });

  test.each([
    [[{ do: "api", method: "DELETE", path: "/" }]],
    [
      [
        { do: "click", target: "button", proves: true },
        { expect: "text", target: "#said", equals: "saved" },
      ],
    ],
  ])("a check that needed a blocked write neither passes nor blames the app", async (list) => {
    const { problem } = await replaySteps(shared.browser, WRITER, list, { app: { readOnly: true } });
    expect(problem.cause).toBe("blocked");
  });
});
