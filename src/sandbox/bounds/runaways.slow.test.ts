// Every runaway here stops by itself at a small size, and runs in a pid namespace of its own.
import { expect, onTestFinished, test } from "vitest";
import { bash, building, counterFiles, handOver, happyScenes, soloing, write } from "../../../test/support/counter.ts";
import { isolated } from "../../../test/support/namespace.ts";
import { hold } from "../../../test/support/sandbox.ts";
import { createWorld, temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { Postgres } from "../../app/database/postgres.ts";
import { call } from "../../demo/scenes.ts";
import { BoundsSettings } from "../../domain/settings/bounds.ts";
import { openSandbox } from "../sandbox.ts";

/** What the generator heard after each of its calls. */
function answers(world) {
  const { messages } = world.requestsOf("generator").at(-1).body;
  const text = messages.map((message) => (message.role === "assistant" ? "\0" : JSON.stringify(message.content)));
  return text.join("").split("\0").slice(1);
}

const build = (world, bounds, ...flags) => {
  writeFiles(world.cwd, { "small.yaml": JSON.stringify({ bounds, stack: "none", sweepSeconds: 0 }) });
  return isolated(world, ["build", "a counter", "--dir", "app", "--config", "small.yaml", "--json", ...flags]);
};

test("a role's runaways are ended and it is told why, while its conversation and its other commands go on", async () => {
  const background = (name) => `(exec -a ${name} sleep 120) >/dev/null 2>&1 &`;
  const left = "cat /proc/[0-9]*/cmdline | tr '\\0' '\\n' | grep -x 'server-[0-9]' | sort | xargs echo left";
  const world = await createWorld([
    soloing(
      bash(`echo kept > index.html; echo small > /tmp/small; ${background("server-1")}`),
      bash(hold(300)),
      bash("for n in $(seq 80); do sleep 30 & done; wait"),
      bash(left),
      bash(background("server-2")),
      bash(background("server-3")),
      bash(left),
      bash("head -c 40M /dev/zero > /tmp/big"),
      bash("yes | head -c 40M; sleep 30"),
      bash("cat /tmp/small index.html; ls /tmp/big"),
    ),
  ]);
  const bounds = { memoryMb: 150, processes: 40, temporaryMb: 16, backgroundCommands: 2 };
  const { stdout, leftovers } = await build(world, bounds, "--mode", "solo").ended;
  expect([JSON.parse(stdout).outcome, leftovers]).toEqual(["built", []]);
  expect(answers(world)).toEqual([
    expect.not.stringContaining("sandbox ended"),
    expect.stringMatching(/ended a command \(.*perl.*\), because it used more than 150 MB of memory/),
    expect.stringContaining("more than 40 processes"),
    expect.stringContaining("left server-1"),
    expect.not.stringContaining("sandbox ended"),
    expect.stringContaining("more than 2 commands were left in the background"),
    expect.stringContaining("left server-2 server-3"),
    expect.stringContaining("temporary files reached 16 MB"),
    expect.stringContaining("temporary files reached 16 MB"),
    expect.stringMatching(/small\\nkept.*No such file/),
  ]);
  expect(world.events("waiting")).toEqual([]);
});

test("without the sandbox too, an old background command is ended, and an orphan does not outlive the run", async () => {
  const world = await createWorld([
    soloing(
      bash("touch index.html; sleep 120 >/dev/null 2>&1 & echo $! > pid"),
      bash("while kill -0 $(cat pid) 2>/dev/null; do sleep 0.2; done; sleep 0.5; echo gone"),
      bash("setsid sleep 120 >/dev/null 2>&1 &"),
    ),
  ]);
  const { leftovers } = await build(world, { backgroundMinutes: 0.05 }, "--mode", "solo", "--no-sandbox").ended;
  expect(answers(world)[1]).toMatch(/gone.*left in the background for 0.05 minutes/);
  expect(leftovers).toEqual([]);
});

test("an app that passes a bound is reported as that: in its install, at its start and in a check", async () => {
  const files = counterFiles();
  const manifest = files["whetstone-app.yaml"];
  const leak = "globalThis.held = Buffer.alloc(300 * 2 ** 20, 1);";
  const leaksOnClick = {
    "index.html": files["index.html"].replace(/onclick="(.*?)"/, `onclick="fetch('/add').then(() => { $1 })"`),
    "server.js": files["server.js"].replace(
      "(_, response) => {",
      `({ url }, response) => { if (url === "/add") { ${leak} return; }`,
    ),
  };
  const world = await createWorld([
    building(
      1,
      write({ ...files, "hog.js": `${leak} setTimeout(() => {}, 30_000)` }),
      write({ "whetstone-app.yaml": manifest.replace(/^( +)start:/m, "$1install: node hog.js\n$1start:") }),
      call("app", { action: "start" }),
      write({ "whetstone-app.yaml": manifest.replace("server.js", "hog.js") }),
      call("app", { action: "start" }),
      write({ ...files, ...leaksOnClick }),
      handOver(),
    ),
    ...happyScenes,
  ]);
  await build(world, { memoryMb: 150 }, "--rounds", "1").ended;
  const heard = answers(world).join("\n");
  expect(heard).toMatch(/The install command of \\"web\\" was stopped\. .{0,60}more than 150 MB of memory/);
  expect(heard).toMatch(/The service \\"web\\" was stopped before it answered\. .{0,60}more than 150 MB of memory/);
  expect(
    world.requestsOf("evaluator").some(({ text }) => /The service \\+"web\\+" was stopped\. .{0,60}150 MB/.test(text)),
  ).toBe(true);
});

test("a query that passes the bound is ended, and PostgreSQL goes on", async () => {
  const bounds = BoundsSettings.parse({ memoryMb: 100 });
  const sandbox = await openSandbox({ enabled: true, userEnvironment: { PATH: process.env.PATH }, secret: [], bounds });
  const postgres = new Postgres(sandbox, temporaryFolder(), process.env.PATH);
  onTestFinished(() => postgres.stop());
  const database = await postgres.database();
  await database.renew();
  const hog =
    "SELECT length(held), pg_sleep(15), length(held) FROM (SELECT repeat('x', 2e8::int) AS held OFFSET 0) AS big";
  await expect(database.query(hog)).rejects.toThrow();
  expect(postgres.breaches).toEqual([expect.stringContaining("more than 100 MB of memory")]);
  await database.renew();
  expect(await database.query("SELECT 1 AS one")).toEqual([{ one: 1 }]);
});
