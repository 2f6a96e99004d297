import { join } from "node:path";
import { expect, test } from "vitest";
import { sharedBrowser } from "../../test/support/browser.ts";
import { MANIFEST } from "../../test/support/counter.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";
import { InstancePool } from "../checks/instance-pool.ts";
import { replayAll } from "../checks/replay.ts";
import { openSandbox } from "../sandbox/sandbox.ts";
import { foldersIn, install } from "./installation.ts";

const shared = sharedBrowser();

// Each route changes the app in its own way, and `/state` tells of them all.
const SERVER = `const fs = require("fs"), file = process.env.DATA_DIR + "/mark";
let [posts, visits, hidden] = [0, 0, 0];
require("http").createServer(({ method, url }, response) => {
  response.setHeader("content-type", "text/html");
  if (method === "POST") posts += 1;
  if (url === "/file") fs.writeFileSync(file, "");
  if (url === "/hidden") hidden = 1;
  if (url === "/cookie") response.setHeader("set-cookie", "session=1");
  if (url === "/visit") return response.end("Visit " + ++visits);
  if (url === "/state") return response.end("<p>" + (posts + visits + hidden + fs.existsSync(file)));
  response.end("<p>0</p><button onclick=\\"fetch('/', { method: 'POST' })\\">Send</button>");
}).listen(process.env.PORT);`;

async function installed(capacity = 1) {
  const { root, env } = await createWorld();
  writeFiles(foldersIn(root).code, { "whetstone-app.yaml": MANIFEST, "server.js": SERVER });
  const sandbox = await openSandbox({ enabled: true, userEnvironment: env, secret: [] });
  const host = { sandbox, cache: join(root, "cache"), environment: {}, signal: new AbortController().signal };
  const installation = await install(host, root, capacity);
  const log = [];
  async function launch() {
    log.push("launch");
    const app = await installation.launch();
    const { reset, stop } = app;
    return Object.assign(app, { reset: () => log.push("reset") && reset(), stop: () => log.push("stop") && stop() });
  }
  const source = { capacity, launch };
  const replay = async (...lists) => {
    const checks = lists.map((steps) => ({ title: "test", steps }));
    const results = await replayAll({ browser: shared.browser, source, checks, setups: {}, content: () => true });
    return results.map(({ status }) => status);
  };
  return { source, replay, log };
}

const isFresh = [
  { do: "goto", path: "/state" },
  { expect: "text", target: "p", equals: "0" },
];
const visit = (path) => [
  { do: "goto", path },
  { expect: "present", target: "body" },
];
const post = [{ do: "click", target: "button" }, visit("/")[1]];

test("checks that only read share an instance, and every kind of change brings a reset", async () => {
  const { replay, log } = await installed();
  expect(await replay(isFresh, visit("/"), isFresh)).toEqual(["passed", "passed", "passed"]);
  expect(log.splice(0)).toEqual(["launch", "stop"]);

  const byApi = [{ do: "api", method: "POST", path: "/" }, ...visit("/")];
  const changes = [post, byApi, visit("/file"), visit("/visit"), visit("/cookie"), [...isFresh, ...visit("/hidden")]];
  expect(new Set(await replay(...changes, isFresh))).toEqual(new Set(["passed"]));
  expect(log).toEqual(["launch", ...changes.map(() => "reset"), "stop"]);
});

test("a change that no answer showed fails no check, and ends the sharing", async () => {
  const { replay } = await installed();
  const statuses = await replay(visit("/hidden"), isFresh, visit("/hidden"), isFresh);
  expect(statuses).toEqual(["passed", "passed", "passed", "passed"]);
});

test("between the replays of one piece of work, an instance stays up and is reset before it is needed", async () => {
  const { source, replay, log } = await installed(2);
  await InstancePool.of(source).keepingReady(async () => {
    await replay(post);
    await expect.poll(() => log).toEqual(["launch", "reset"]);
    expect(await replay(isFresh)).toEqual(["passed"]);
  });
  expect(log).toEqual(["launch", "reset", "stop"]);
});
