import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bash, building, counterFiles, handOver, happyScenes, write } from "../../../test/support/counter.ts";
import { hostServer } from "../../../test/support/network.ts";
import { createWorld, toolResults, writeFiles } from "../../../test/support/world.ts";
import { call } from "../../demo/scenes.ts";

const SEEKERS = ["agent", "install", "app", "page"];
const PAGE_ROADS = ["beacon", "events", "fetch", "frame", "image", "socket", "worker"];

const visit = (url) =>
  `fetch("${url}").then((response) => response.text()).then(console.log, () => console.log("no way"))`;

const pageScript = ({ url, port }, stunPort) => `<script>
  fetch("${url}/fetch").catch(() => {});
  new Image().src = "${url}/image";
  navigator.sendBeacon("${url}/beacon");
  new WebSocket("ws://localhost:${port}/socket");
  new EventSource("${url}/events");
  new Worker(URL.createObjectURL(new Blob(['fetch("${url}/worker").catch(() => {})'])));
  const call = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${stunPort}" }] });
  call.createDataChannel("out");
  call.setLocalDescription();
  </script><iframe title=out src="${url}/frame"></iframe><form><label>Email<input name=email autocomplete=email></label>
  <label>Password<input type=password name=password></label></form>`;

/** A build in which the agent, the install, the server and the page each call on a server of the user's. */
async function callingBuild(flagsFor) {
  const servers = Object.fromEntries(await Promise.all(SEEKERS.map(async (name) => [name, await hostServer()])));
  const [stun, packets] = [createSocket("udp4").bind(0, "127.0.0.1"), []];
  await once(
    stun.on("message", (packet) => packets.push(packet)),
    "listening",
  );
  onTestFinished(() => void stun.close());
  const counter = counterFiles();
  const files = {
    "whetstone-app.yaml": `${counter["whetstone-app.yaml"]}    install: node install.js\n`,
    "install.js": visit(servers.install.url),
    "server.js": `${visit(servers.app.url)}.then(() => { ${counter["server.js"]} })`,
    "index.html": counter["index.html"] + pageScript(servers.page, stun.address().port),
  };
  const turns = [
    write(files),
    bash(`curl -sS ${servers.agent.url}`),
    call("browser", {}),
    call("app", { action: "logs" }),
    handOver(),
  ];
  const world = await createWorld([building(1, ...turns), ...happyScenes]);
  writeFiles(world.cwd, { "quick.yaml": "sweepSeconds: 0\nstack: none" });
  const run = await world.cli(["build", "a counter", "--dir", "app", "--config", "quick.yaml", ...flagsFor(servers)]);
  expect(run.exitCode, run.stdout + run.stderr).toBe(0);
  const last = world.requestsOf("generator").at(-1);
  return { world, servers, packets, screen: run.stdout, told: last.text, results: toolResults(last) };
}

test("an agent, an install script, the app and its page reach no server on the machine, and everyone is told", async () => {
  const { world, servers, packets, screen, told, results } = await callingBuild(() => []);
  expect([SEEKERS.flatMap((name) => servers[name].visits), packets]).toEqual([[], []]);
  const flag = (name) => `--allow-host localhost:${servers[name].port}`;
  expect(told).toContain(flag("agent"));
  expect(results[2]).toContain(flag("page"));
  expect(results[3]).toContain(flag("app"));
  const refused = world.events("host-refused").map(({ host }) => host);
  expect(refused.toSorted()).toEqual(SEEKERS.map((name) => `localhost:${servers[name].port}`).toSorted());
  await world.cli(["report", "--out", "report.md"]);
  const report = readFileSync(join(world.cwd, "report.md"), "utf8").replaceAll("\\", "");
  for (const name of SEEKERS) for (const shown of [screen, report]) expect(shown).toContain(flag(name));
});

test("each of them reaches a server that --allow-host names", async () => {
  const { world, servers, screen } = await callingBuild((all) =>
    SEEKERS.flatMap((name) => ["--allow-host", `127.0.0.1:${all[name].port}`]),
  );
  for (const name of ["agent", "install", "app"]) expect(servers[name].visits, name).toContain("/");
  expect([...new Set(servers.page.visits)].toSorted()).toEqual(PAGE_ROADS.map((road) => `/${road}`));
  expect(world.events("host-refused")).toEqual([]);
  expect(screen).not.toContain("refused");
});

test("the generator's shell reaches its running app, and the app cannot reach the generator's own server", async () => {
  const world = await createWorld();
  const files = counterFiles();
  const server = `require("fs").writeFileSync("url.txt", process.env.WEB_URL);
    ${visit("http://127.0.0.1:4321")}.then(() => { ${files["server.js"]} })`;
  world.script = [
    building(
      1,
      write({ ...files, "server.js": server, "own.js": files["server.js"], ".gitignore": "url.txt" }),
      bash("PORT=4321 node own.js >/dev/null 2>&1 & until curl -s localhost:4321; do sleep 0.1; done"),
      call("app", { action: "start" }),
      bash('curl -sS "$(cat url.txt)"'),
      call("app", { action: "logs" }),
      handOver(),
    ),
    ...happyScenes,
  ];
  expect((await world.build()).summary.outcome).toBe("passed");
  const [, own, , live, logs] = toolResults(world.requestsOf("generator").at(-1));
  for (const page of [own, live]) expect(page).toContain("<h1>Counter</h1>");
  expect(logs).toContain("no way");
});
