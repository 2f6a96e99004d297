import { hash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test, vi } from "vitest";
import { startApp } from "../../test/support/browser.ts";
import { counterFiles, countingSteps } from "../../test/support/counter.ts";
import { connect } from "../../test/support/mcp.ts";
import { BIN, createWorld, toolResults, writeFiles } from "../../test/support/world.ts";
import { call as modelCall } from "../demo/scenes.ts";

const eventually = (assertion) => vi.waitFor(assertion, { timeout: 120_000, interval: 50 });
const page = (options) => ({ "index.html": counterFiles(options)["index.html"] });

/** An app that is already running, whose one button writes. */
async function liveApp() {
  const app = await startApp({
    "/": `<button onclick="fetch('/save',{method:'POST'}).then(()=>said.textContent='Saved')">Save</button><p id=said>`,
    "/save": (_, response) => response.end(),
  });
  onTestFinished(app.stop);
  return { ...app, writes: () => app.requests.filter((line) => line.startsWith("POST")) };
}
const SAVING = [
  { do: "click", target: "text=Save", proves: true },
  { expect: "text", target: "#said", equals: "Saved" },
];

test("an agent finds a bug, edits its app, keeps the steps, and the check then catches the bug's return", async () => {
  const world = await createWorld();
  writeFiles(world.cwd, { ...counterFiles({ step: 2 }), ".gitignore": "*.log" });
  const { call, json, client } = await connect(world);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["browser", "save_check", "check", "sweep", "guide"]);
  expect((await call("guide")).text).toContain("## Expectations");

  expect(await call("browser", { steps: countingSteps() })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/Step 2 of 2 failed.*"2"/s),
  });
  writeFiles(world.cwd, counterFiles());
  expect((await call("save_check", { title: "Too early" })).text).toContain(
    "No step has passed on the app as it now is",
  );
  expect((await call("browser", { steps: countingSteps() })).text).toMatch(/files changed.*All 2 steps passed/s);

  // What git ignores is no edit, so the page stays. A step that fails is not kept.
  writeFiles(world.cwd, { "dev.log": "listening" });
  const again = [
    { do: "click", target: "text=Add" },
    { expect: "text", target: "#n", equals: "2" },
  ];
  const last = await call("browser", { steps: [...again, { do: "goto", path: "file:///" }], show: "screenshot" });
  expect(last.text).toMatch(/^Step 3 of 3 failed.*outside the app/);
  expect(last.content[1]).toMatchObject({ type: "image", mimeType: "image/jpeg" });

  expect((await call("save_check", { title: "A click adds one" })).isError).toBe(false);
  const file = join(world.cwd, "e2e/checks/a-click-adds-one.yaml");
  const saved = readFileSync(file, "utf8");
  expect(saved.match(/- \{ (do|expect): \w+/g)).toEqual(
    ["click", "text", "click", "text"].map((part) => expect.stringContaining(part)),
  );
  expect((await call("browser", { steps: again.slice(1) })).text).toMatch(/^The step passed/);
  expect((await call("save_check", { title: "A click adds one", steps: countingSteps() })).text).toMatch(/exists/);
  expect(readFileSync(file, "utf8")).toBe(saved);
  expect((await world.cli(["check", ".", "e2e/checks"])).exitCode).toBe(0);

  writeFiles(world.cwd, counterFiles({ step: 3 }));
  expect(await json("check")).toMatchObject({
    passed: false,
    checks: [{ file, status: "failed", problem: { step: 2 } }],
  });
  expect([world.requests, existsSync(world.store)]).toEqual([[], false]);
});

test("a static folder is swept and reloaded, a set-up is kept by name, and a vacuous check is not saved", async () => {
  const world = await createWorld();
  const site = join(world.cwd, "my site");
  writeFiles(site, {
    "index.html": `${page()["index.html"]}<button>Export</button>`,
    "e2e/checks/setups.yaml": 'one: [{ do: click, target: "text=Add" }]',
  });
  const { call, json } = await connect(world);
  const onprogress = vi.fn();
  const { findings } = await json("sweep", { app: "my site", seconds: 200 }, { onprogress });
  expect(findings).toContainEqual(
    expect.objectContaining({ kind: "dead-control", target: expect.stringContaining("Export") }),
  );

  writeFiles(site, page({ label: "Add one" }));
  expect((await call("browser", { use: "one", steps: countingSteps("Add one", "2") })).isError).toBe(false);
  expect((await call("save_check", { title: "../第二次" })).text).toContain(
    `${site}/e2e/checks/第二次.yaml:\ntitle: ../第二次\nuse: one`,
  );
  const idle = [
    { do: "hover", target: "#n", proves: true },
    { expect: "text", target: "#n", equals: "0" },
  ];
  expect((await call("save_check", { title: "Idle", steps: idle })).text).toMatch(/Nothing was saved.*vacuous/);
  expect(readdirSync(join(site, "e2e/checks"))).toEqual(["setups.yaml", "第二次.yaml"]);

  await call("browser", { fresh: true, steps: [{ do: "wait", ms: 2500 }] }, { onprogress });
  expect(onprogress).toHaveBeenCalled();
  const inline = [{ title: "Inline", use: "one", steps: countingSteps("Add one", "2") }];
  expect(await json("check", { checks: inline })).toEqual({
    passed: true,
    checks: [{ title: "Inline", status: "passed", survived: ["control"] }],
  });
});

test("a URL is only read unless the user allows writes, and no other origin is visited", async () => {
  const [world, app, other] = [await createWorld(), await liveApp(), await liveApp()];
  const { call, json } = await connect(world);
  expect((await call("browser", { app: app.url, steps: SAVING })).text).toContain("--allow-writes");
  expect(await json("check", { checks: [{ title: "Saves", steps: SAVING }] })).toMatchObject({
    passed: false,
    checks: [{ problem: { cause: "blocked" } }],
  });
  expect((await json("sweep")).note).toContain("Only GET and HEAD");
  expect((await call("browser", { steps: [{ do: "api", method: "POST", path: "/save" }] })).isError).toBe(true);
  expect((await call("browser", { steps: [{ do: "goto", path: other.url }] })).text).toContain("outside the app");
  expect((await call("browser", { allowWrites: true, steps: SAVING })).text).toContain("Nothing was done");
  expect([app.writes(), other.requests]).toEqual([[], []]);

  const allowed = await connect(world, [app.url, "--allow-writes"]);
  expect((await allowed.call("browser", { app: other.url })).text).toContain("Nothing was done");
  expect((await allowed.call("browser", { steps: SAVING })).isError).toBe(false);
  expect([app.writes(), other.requests]).toEqual([["POST /save"], []]);
});

test("a client of the current revision is served, and told of the POST that was blocked and not of a socket's chatter", async () => {
  const world = await createWorld();
  const html = `<button onclick="fetch('/save',{method:'POST'})">Next</button><p id=said></p>
    <script>const live = new WebSocket("ws://" + location.host); live.onopen = () => setInterval(() => live.send("here"), 20)</script>`;
  const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(html));
  server.on("upgrade", ({ headers }, socket) => {
    const accept = hash("sha1", `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`, "base64");
    socket
      .on("error", () => {})
      .on("end", () => socket.destroy())
      .resume();
    socket.write(
      `HTTP/1.1 101 OK\r\nupgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-accept: ${accept}\r\n\r\n`,
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  const { ANTHROPIC_API_KEY, ...env } = world.env;
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp", url], cwd: world.cwd, env }),
  );
  onTestFinished(() => client.close());

  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("browser");
  const steps = [{ do: "goto", path: "/" }, { do: "wait", ms: 300 }, { ...SAVING[0], target: "text=Next" }, SAVING[1]];
  const [{ text }] = (await client.callTool({ name: "browser", arguments: { steps } }, { timeout: 300_000 })).content;
  expect(text).toContain(`POST ${url}/save was not sent: the app is read-only`);
});

test("a client names only what lies in the project, and a mistake costs it one reply", async () => {
  const world = await createWorld();
  const elsewhere = await startApp("Hello", { host: "127.0.0.2" });
  onTestFinished(elsewhere.stop);
  writeFiles(world.root, { "outside/index.html": "", "outside/a.yaml": "PRIVATE: [", "work/.env": "PRIVATE: [" });
  writeFiles(world.cwd, page());
  symlinkSync(join(world.root, "outside"), join(world.cwd, "link"));
  const { call } = await connect(world);
  for (const [tool, input, message] of [
    ["browser", { app: elsewhere.url }, /not on localhost.*--allow-origin/],
    ["sweep", { app: "../outside" }, /is outside/],
    ["browser", { app: "link" }, /is outside/],
    ["browser", { app: "nowhere" }, /not a folder/],
    ["check", { paths: ["link/a.yaml"] }, /is outside/],
    ["check", { paths: [".env"] }, /is not a check/],
    ["check", {}, /e2e\/checks: no such file/],
    ["save_check", { title: "x", steps: countingSteps(), folder: "link/new" }, /is outside/],
    ["browser", { steps: [{ do: "clik" }] }, /step 1, `do`: "clik" is not one of/],
    ["browser", { use: "nobody" }, /No set-up is named "nobody"/],
  ]) {
    expect(await call(tool, input)).toMatchObject({ isError: true, text: expect.stringMatching(message) });
  }
  await expect(call("evaluate")).rejects.toThrow("There is no tool evaluate");
  expect([elsewhere.requests, readdirSync(join(world.root, "outside"))]).toEqual([[], ["a.yaml", "index.html"]]);

  const atHome = await connect(world, ["--allow-origin", elsewhere.url], { cwd: world.root });
  expect((await atHome.call("browser", { app: "outside" })).text).toContain("not a project");
  expect((await atHome.call("browser", { app: elsewhere.url })).text).toContain("Hello");
  expect(await world.cli(["mcp", "--reset", "true"])).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("for one app"),
  });
});

test("an app runs in the sandbox, its secrets are masked, and a broken start is a reply", async () => {
  const world = await createWorld();
  const secret = "sk_test_4eC39HqLyjWDarjtT1zdp7dc";
  const diary = join(world.home, "diary.txt");
  writeFiles(world.home, { "diary.txt": "dear diary", "app.env": `STRIPE_KEY=${secret}` });
  writeFiles(world.cwd, { ...counterFiles(), "server.js": "console.log('no good', process.env.STRIPE_KEY)" });
  const { call } = await connect(world, [".", "--app-env", join(world.home, "app.env")]);
  expect(await call("browser")).toMatchObject({ isError: true, text: expect.stringContaining("no good [STRIPE_KEY]") });

  const body = `process.env.STRIPE_KEY + " diary:" + require("fs").existsSync(${JSON.stringify(diary)})`;
  writeFiles(world.cwd, {
    "server.js": `require("http").createServer((_, to) => to.end(${body})).listen(process.env.PORT)`,
  });
  expect((await call("browser")).text).toContain("[STRIPE_KEY] diary:false");
  const leaking = { title: "Shows the key", steps: [{ expect: "text", contains: secret }] };
  expect((await call("save_check", leaking)).text).toContain("hold one of the app's secrets");
  expect(existsSync(join(world.cwd, "e2e"))).toBe(false);
});

test("a cancelled call performs no further step, and the server goes on", async () => {
  const [world, app] = [await createWorld(), await liveApp()];
  const { call } = await connect(world, [app.url, "--allow-writes"]);
  const steps = [{ do: "api", path: "/begun" }, ...Array(100).fill({ do: "wait", ms: 30_000 }), ...SAVING];
  for (const [tool, input] of [
    ["browser", { steps }],
    ["check", { checks: [{ title: "Slow", steps }] }],
  ]) {
    app.requests.length = 0;
    const cancel = new AbortController();
    const cancelled = call(tool, input, { signal: cancel.signal });
    await eventually(() => expect(app.requests).toContain("GET /begun"));
    cancel.abort();
    await expect(cancelled).rejects.toThrow();
    expect((await call("browser")).text).toMatch(/cancelled.*Save/s);
    expect(app.writes()).toEqual([]);
  }
});

/** The processes whose command line names a folder. */
const processesIn = (folder) =>
  readdirSync("/proc").filter((id) => {
    try {
      return readFileSync(`/proc/${id}/cmdline`, "utf8").includes(folder);
    } catch {
      return false;
    }
  });

test.each([
  [
    "closes its end during an install",
    "install: sleep 1000\n    start: node server.js",
    (server) => server.stdin.end(),
  ],
  ["sends SIGTERM with a page open", "start: node server.js", (server) => server.kill("SIGTERM")],
])("when the client %s, everything ends and no file is left", async (_, service, leave) => {
  const world = await createWorld();
  writeFiles(world.cwd, { ...counterFiles(), "whetstone-app.yaml": `services:\n  web:\n    ${service}` });
  const server = world.cli(["mcp"]);
  const replies = [];
  createInterface({ input: server.stdout }).on("line", (line) => replies.push(JSON.parse(line)));
  server.stdin.write(
    `not json\n${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "browser" } })}\n`,
  );
  await eventually(() =>
    service.includes("sleep")
      ? expect(
          processesIn(`${world.root}/whetstone-mcp-`).filter((id) => processesIn("sleep 1000").includes(id)),
        ).not.toEqual([])
      : expect(replies).toHaveLength(1),
  );
  expect(processesIn(world.root)).not.toEqual([]);
  leave(server);
  expect(await server).toMatchObject({ exitCode: 0, stderr: "" });
  await eventually(() => expect(processesIn(world.root)).toEqual([]));
  expect(readdirSync(world.root)).toEqual(["home", "work"]);
});

test("the Agent SDK uses it as a coding agent would", async () => {
  const turns = [
    modelCall("browser", { steps: countingSteps() }),
    modelCall("save_check", { title: "Adds" }),
    modelCall("check"),
  ];
  const world = await createWorld((request) => turns[toolResults(request).length] ?? { text: "It works." });
  writeFiles(world.cwd, page());
  const options = {
    cwd: world.cwd,
    env: { ...world.env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", ENABLE_TOOL_SEARCH: "false" },
    settingSources: [],
    tools: [],
    permissionMode: "dontAsk",
    allowedTools: ["mcp__whetstone"],
    mcpServers: { whetstone: { command: process.execPath, args: [BIN, "mcp"], alwaysLoad: true } },
  };
  const messages = [];
  for await (const message of query({ prompt: "Test the counter.", options })) messages.push(message);
  expect(messages.at(-1)).toMatchObject({ type: "result", result: "It works." });
  expect(world.requests[0].body.tools.map(({ name }) => name)).toContain("mcp__whetstone__sweep");
  expect(toolResults(world.requests.at(-1))).toEqual(
    ["All 2 steps passed", "e2e/checks/adds.yaml", '"passed":true'].map((part) => expect.stringContaining(part)),
  );
  await eventually(() => expect(processesIn(world.root)).toEqual([]));
});
