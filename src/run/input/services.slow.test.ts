import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { building, counterFiles, countingSteps, handOver, happyScenes, write } from "../../../test/support/counter.ts";
import { createWorld, writeFiles } from "../../../test/support/world.ts";

// The seed writes the name of each setting to the server that the setting leads to.
const SEED = `const { POSTGRES_URL, CACHE_HOST, CACHE_PORT, SMTP_URL } = process.env;
const servers = { POSTGRES_URL, SMTP_URL, CACHE_HOST: CACHE_HOST && "tcp://" + CACHE_HOST + ":" + CACHE_PORT };
for (const [name, url] of Object.entries(servers).filter(([, url]) => url))
  require("net").connect(new URL(url).port, new URL(url).hostname).on("error", () => {}).end(name).resume();`;
const FILES = {
  ...counterFiles(),
  "whetstone-app.yaml": "services: { web: { seed: node seed.js, start: node server.js } }",
  "seed.js": SEED,
};

/** A world whose env file leads to servers of the user's, and what they were sent. */
async function worldWithServices(script) {
  const heard = new Set();
  async function listen() {
    const server = createServer((socket) => socket.on("data", (data) => heard.add(String(data))).on("error", () => {}));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    return server.address().port;
  }
  const world = await createWorld(script);
  const lines = [
    `POSTGRES_URL=postgres://127.0.0.1:${await listen()}/shop`,
    `CACHE_HOST=127.0.0.1\nCACHE_PORT=${await listen()}`,
    `SMTP_URL=smtp://127.0.0.1:${await listen()}`,
    "ADMIN_PASSWORD=sunflower",
  ];
  writeFiles(world.cwd, { "app.env": lines.join("\n") });
  return { world, heard };
}

test("a build reaches none of the user's services, and says before any spend what it withheld and cannot mask", async () => {
  const { world, heard } = await worldWithServices([building(1, write(FILES), handOver()), ...happyScenes]);
  writeFiles(world.cwd, { "quick.yaml": "{ sweepSeconds: 0, stack: none }" });
  const { exitCode, stdout, stderr } = await world.cli([
    "build",
    "a counter",
    "--app-env",
    "app.env",
    "--config",
    "quick.yaml",
  ]);
  expect([exitCode, [...heard]]).toEqual([0, []]);
  expect(stderr).toMatch(/POSTGRES_URL, CACHE_HOST, CACHE_PORT, SMTP_URL\..*--allow-service.*ADMIN_PASSWORD.*Planned/s);
  expect(stdout).toContain("--allow-service POSTGRES_URL");
  expect(world.requestsOf("generator")[0].text).toContain("The owner also has POSTGRES_URL");
  const order = world.events().flatMap(({ type }) => (["warned", "spent"].includes(type) ? type : []));
  expect(order.slice(0, 3)).toEqual(["warned", "warned", "spent"]);
});

test("a build reaches the service that the library's settings name as safe, and no other", async () => {
  const { world, heard } = await worldWithServices([building(1, write(FILES), handOver()), ...happyScenes]);
  const { summary } = await world.build({ appEnv: join(world.cwd, "app.env"), allowServices: ["POSTGRES_URL"] });
  expect([summary.outcome, [...heard]]).toEqual(["passed", ["POSTGRES_URL"]]);
});

test("check reaches the services that --allow-service names, and says what it still withholds", async () => {
  const { world, heard } = await worldWithServices();
  writeFiles(world.dir, { ...FILES, "counts.json": JSON.stringify({ title: "counts", steps: countingSteps() }) });
  const allowing = ["--allow-service", "CACHE_HOST", "--allow-service", "SMTP_URL"];
  const { exitCode, stderr } = await world.cli([
    "check",
    "app",
    "app/counts.json",
    "--app-env",
    "app.env",
    ...allowing,
  ]);
  expect([exitCode, [...heard].sort()]).toEqual([0, ["CACHE_HOST", "SMTP_URL"]]);
  expect(stderr).toContain("mail server: POSTGRES_URL.");
});
