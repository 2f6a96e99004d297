import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { hostServer } from "../../test/support/network.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";
import { Manifest } from "../domain/settings/manifest.ts";
import { writeLauncher } from "../workspace/launcher.ts";

const SERVICES = { api: { start: "node api.cjs" }, web: { start: "node web.cjs" } };

/** Its page calls the API at a fixed address, and the API lets in only the page's fixed origin. */
const appOn = (web, api, address = "::1") => ({
  "whetstone-app.yaml": JSON.stringify({ services: SERVICES }),
  "api.cjs": `let count = 0;
    require("http").createServer(({ url }, response) => {
      response.writeHead(200, { "access-control-allow-origin": "http://localhost:${web}", "content-type": "text/event-stream" });
      if (url === "/add") response.write("data: " + ++count + "\\n\\n");
      else response.end("api");
    }).on("upgrade", ({ headers }, socket) => {
      const key = headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
      const accept = require("crypto").createHash("sha1").update(key).digest("base64");
      socket.on("error", () => {}).write("HTTP/1.1 101 OK\\r\\nupgrade: websocket\\r\\nconnection: upgrade\\r\\nsec-websocket-accept: " + accept + "\\r\\n\\r\\n");
      socket.write(Buffer.from("\\x81\\x04live", "latin1"));
    }).listen(${api}, "${address}");`,
  "web.cjs": `require("http").createServer(async (_, response) => {
      response.setHeader("content-type", "text/html");
      response.end(\`<p id=api>\${await (await fetch(process.env.API_URL)).text()}</p><p id=n>0</p><p id=s></p>
        <button onclick="new EventSource('http://localhost:${api}/add').onmessage = ({ data }) => n.textContent = data">Add</button>
        <script>new WebSocket("ws://localhost:${api}").onmessage = ({ data }) => s.textContent = data</script>\`);
    }).listen(${web});`,
});

test("copies of an app with fixed ports run at once, and the programs on those ports of the machine are left alone", async () => {
  const [world, web, api] = [await createWorld(), await hostServer(), await hostServer()];
  const steps = [
    { do: "click", target: 'role=button[name="Add"]', proves: true },
    ...Object.entries({ "#n": "1", "#api": "api", "#s": "live" }).map(([target, equals]) => ({
      expect: "text",
      target,
      equals,
    })),
  ];
  const checks = [1, 2, 3, 4].map((number) => [
    `checks/${number}.yaml`,
    JSON.stringify({ title: `Adds ${number}`, steps }),
  ]);
  writeFiles(world.dir, appOn(web.port, api.port));
  writeFiles(world.cwd, { ...Object.fromEntries(checks), "three.yaml": "instances: 3" });
  const { exitCode, stdout, stderr } = await world.cli(["check", "app", "checks", "--config", "three.yaml"]);
  expect(exitCode, stdout + stderr).toBe(0);
  expect([web.visits, api.visits]).toEqual([[], []]);
});

test("the delivered launcher finds fixed ports too", async () => {
  const [world, web, api] = [await createWorld(), await hostServer(), await hostServer()];
  await Promise.all([web.close(), api.close()]);
  writeFiles(world.dir, appOn(web.port, api.port, "127.0.0.1"));
  await writeLauncher(world.dir, Manifest.parse({ services: SERVICES }));
  const options = { cwd: world.dir, env: world.env, extendEnv: false, reject: false };
  const launcher = execa(process.execPath, [join(world.dir, "start.mjs")], options);
  onTestFinished(() => void launcher.kill());
  let printed = "";
  launcher.stdout.on("data", (chunk) => (printed += chunk));
  await expect.poll(() => printed.includes("Open") || launcher.exitCode !== null, { timeout: 60_000 }).toBe(true);
  expect(printed).toContain(`Open http://localhost:${web.port} `);
  expect(await (await fetch(`http://localhost:${web.port}`)).text()).toContain("<p id=api>api</p>");
});

test("a helper that listens first is not taken for the service", async () => {
  const world = await createWorld();
  const serving = (text, port) =>
    `require("http").createServer((_, response) => response.writeHead(200, { "content-type": "${text}" }).end("<h1>${text}</h1>")).listen(${port})`;
  writeFiles(world.dir, {
    "whetstone-app.yaml": "services:\n  web:\n    start: node server.cjs",
    "server.cjs": `${serving("application/json", 4000)}; setTimeout(() => ${serving("text/html", "process.env.PORT")}, 4500)`,
  });
  const steps = [{ expect: "text", target: "h1", equals: "text/html" }];
  writeFiles(world.cwd, { "page.yaml": JSON.stringify({ title: "The page shows", steps }) });
  const { exitCode, stdout, stderr } = await world.cli(["check", "app", "page.yaml"]);
  expect(exitCode, stdout + stderr).toBe(0);
});
