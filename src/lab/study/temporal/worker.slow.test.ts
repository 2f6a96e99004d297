import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { execa } from "execa";
import getPort from "get-port";
import { expect, onTestFinished, test, vi } from "vitest";
import { stringify } from "yaml";
import { counterFiles, happyScenes, marking, soloing, write } from "../../../../test/support/counter.ts";
import { isolated } from "../../../../test/support/namespace.ts";
import { testProgram } from "../../../../test/support/programs.ts";
import { createWorld, reject, writeFiles } from "../../../../test/support/world.ts";
import { nextTurn } from "../../../demo/scenes.ts";
import { readJournal } from "../../../journal/read.ts";
import { runFolders } from "../../../run/store/store.ts";
import { readStudy } from "../folder.ts";

const KEYS = ["dummy-key-of-the-first-worker", "dummy-key-of-the-second-worker"];
const SECRET = "sk-pasted-into-the-brief";
const scenes = [marking(), ...happyScenes];
const eventually = (look) => vi.waitFor(look, { timeout: 600_000, interval: 250 });

/** A world with a Temporal server of its own, on loopback. */
async function createFleet(study) {
  const world = await createWorld();
  const port = await getPort({ host: "127.0.0.1" });
  const address = `127.0.0.1:${port}`;
  const flags = ["--headless", "--ip", "127.0.0.1", "--port", port, "--db-filename", join(world.root, "temporal.db")];
  const server = execa(testProgram("temporal"), ["server", "start-dev", ...flags.map(String)], {
    env: { HOME: world.home },
    extendEnv: false,
    reject: false,
  });
  onTestFinished(async () => void (server.kill("SIGKILL") && (await server)));
  const connection = await eventually(() => Connection.connect({ address }));
  onTestFinished(() => connection.close());
  await eventually(() =>
    connection.workflowService.describeTaskQueue({ namespace: "default", taskQueue: { name: "whetstone" } }),
  );

  const briefs = { counter: { text: `a counter, with the token ${SECRET}`, criteria: ["A click adds one."] } };
  writeFiles(world.cwd, {
    "trial.yaml": stringify({ budget: 30, briefs, grader: { budget: 2, sweepSeconds: 0 }, ...study }),
  });
  const withKey = (key) => ({ ...world, env: { ...world.env, ANTHROPIC_API_KEY: key } });
  return {
    world,
    port,
    worker: (key, at = address) => isolated(withKey(key), ["worker", "--temporal", at, "--parallel", "1"]),
    // The command that hands out the work has no key.
    study: (file = "trial.yaml") =>
      isolated(withKey(""), ["study", file, "--temporal", address, "--heartbeat-timeout", "10", "--json"]),
    workflow: () =>
      new Client({ connection }).workflow.getHandle(`whetstone-study-${readStudy(join(world.cwd, "trial-study")).id}`),
  };
}

/** Every string and every payload in a history, as text. */
function textOf(value) {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return value && typeof value === "object" ? Object.values(value).map(textOf).join("\n") : String(value);
}

const journalsOf = (world, mode) =>
  runFolders(world)
    .map(readJournal)
    .filter(({ history }) => history.settings.mode === mode);
const count = ({ events }, type) => events.filter((event) => event.type === type).length;

test("one of two workers is killed in mid-cell: the other resumes it, pays for no finished step, and each cell counts once", async () => {
  const settings = { budget: 5, stack: "none", parts: { evaluator: false } };
  // The cap covers one cell at a time, however many workers are free.
  const { world, worker, study, workflow } = await createFleet({ budget: 10, repeats: 2, settings });
  const workers = new Map(KEYS.map((key) => [key, worker(key)]));
  let killed = "";
  world.script = (request, response) => {
    const key = request.headers["x-api-key"];
    if (world.requests.length === 1)
      return void reject(response, 400, `Your credit balance is too low: ${SECRET} ${key}`);
    if (killed || request.headers["x-whetstone-role"] !== "generator") return nextTurn(scenes, request);
    killed = key;
    workers.get(key).signal("KILL");
  };

  const { exitCode, stdout, stderr } = await study().ended;
  expect(exitCode, stderr).toBe(0);
  const results = JSON.parse(stdout);
  expect(results.cells.map(({ repeat, quality }) => [repeat, quality])).toEqual([
    [1, 1],
    [2, 1],
  ]);
  expect(results.variants).toMatchObject([{ graded: 2 }]);
  expect((await workers.get(killed).ended).leftovers).toEqual([]);

  const builds = journalsOf(world, "continuous");
  expect(builds.map((journal) => count(journal, "run-resumed")).sort()).toEqual([0, 1]);
  expect(journalsOf(world, "qa")).toHaveLength(2);
  expect(builds.map(({ history }) => history.attempts.get("plan"))).toEqual([1, 1]);
  expect(world.requestsOf("planner").filter(({ text }) => !text.includes("tool_result"))).toHaveLength(2);
  const spent = runFolders(world).reduce((sum, runDir) => sum + readJournal(runDir).history.spend.usd, 0);
  expect(results.spendUsd).toBeCloseTo(spent, 5);

  const history = textOf(await workflow().fetchHistory());
  // Payloads are being read, and there was a fault, a wait for money and a death to tell of.
  for (const known of [results.cells[0].id, '"faulted"', '"unfunded"', "Heartbeat timeout"])
    expect(history).toContain(known);
  for (const hidden of [...KEYS, SECRET, "a counter", "credit", world.root]) expect(history).not.toContain(hidden);
});

/** A way to the server that can be cut, while both ends live on. */
async function createLink(port) {
  const sockets = new Set();
  const link = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(link.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    link.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(cut);
  return { address: `127.0.0.1:${link.address().port}`, cut };
}

test("Ctrl-C pauses a fleet's runs, and a worker that is cut off but alive does not let its cell run twice", async () => {
  const { world, port, worker, study, workflow } = await createFleet({
    repeats: 1,
    settings: { mode: "solo", budget: 5 },
  });
  const link = await createLink(port);
  worker(KEYS[0], link.address);
  let release = () => {};
  const held = new Promise((resolve) => (release = resolve));
  world.script = async (request) => {
    if (request.headers["x-whetstone-role"] === "generator") await held;
    return nextTurn([soloing(write(counterFiles())), ...scenes], request);
  };
  const untilAsked = (times) => eventually(() => expect(world.requestsOf("generator")).toHaveLength(times));

  const first = study();
  await untilAsked(1);
  first.signal("INT");
  expect((await first.ended).exitCode).toBe(3);
  await eventually(() => expect(journalsOf(world, "solo")[0].history.ending?.outcome).toBe("paused"));

  const second = study("trial-study");
  await untilAsked(2);
  link.cut();
  const spare = worker(KEYS[1]);
  await eventually(async () => {
    const [pending] = (await workflow().describe()).raw.pendingActivities;
    expect(pending.attempt > 1 && pending.lastHeartbeatTime.seconds > pending.lastStartedTime.seconds.toNumber()).toBe(
      true,
    );
  });
  release();

  const { exitCode, stdout, stderr } = await second.ended;
  expect(exitCode, stderr).toBe(0);
  expect(JSON.parse(stdout).cells).toMatchObject([{ quality: 1 }]);
  expect(new Set(world.requests.map(({ headers }) => headers["x-api-key"]))).toEqual(new Set([KEYS[0]]));
  expect([journalsOf(world, "solo").length, journalsOf(world, "qa").length]).toEqual([1, 1]);
  spare.signal("TERM");
  expect(await spare.ended).toMatchObject({ exitCode: 0, stderr: expect.stringContaining(": done") });
});
