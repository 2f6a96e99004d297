import { once } from "node:events";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import {
  bash,
  building,
  counterFiles,
  handOver,
  happyScenes,
  score,
  scoring,
  screenshot,
  soloing,
  write,
} from "../../test/support/counter.ts";
import { isolated } from "../../test/support/namespace.ts";
import { createWorld, filesHolding, KEY, toolResults, writeFiles } from "../../test/support/world.ts";
import { call, nextTurn, sdkCall } from "../demo/scenes.ts";

test("after kill -9 nothing runs, status says paused, and resume repeats no step and forgets no spend", async () => {
  const world = await createWorld();
  const scenes = [
    building(1, write(counterFiles()), call("browser", {}), bash("sleep 600 & sleep 600"), handOver()),
    ...happyScenes,
  ];
  const { promise: sleeping, resolve } = withResolvers();
  world.script = (request) => {
    const turn = nextTurn(scenes, request);
    if (turn.calls?.[0].input.command?.startsWith("sleep")) resolve();
    return turn;
  };
  const run = isolated(world, ["build", "a counter", "--dir", "app"]);
  await sleeping;
  await expect.poll(() => world.events("activity").at(-1).text, { timeout: 60_000 }).toContain("sleep");
  expect(JSON.parse((await world.cli(["status", "--json"])).stdout).outcome).toBe("running");
  expect(await world.cli(["resume"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("already running"),
  });

  const asked = world.requests.length;
  run.signal("KILL");
  expect((await run.ended).leftovers).toEqual([]);
  expect(world.requests).toHaveLength(asked);
  expect(JSON.parse((await world.cli(["status", "--json"])).stdout).outcome).toBe("paused");

  world.script = happyScenes;
  const resumed = await world.cli(["resume", "--json"]);
  expect(JSON.parse(resumed.stdout)).toMatchObject({ outcome: "passed", rounds: 1 });
  expect(world.requestsOf("planner")).toHaveLength(1);
  expect(world.requestsOf("generator").at(-1).text).toContain("sleep 600");
  const inputTokens = world.events("spent").reduce((sum, { usage }) => sum + usage.input, 0);
  expect(inputTokens).toBe(world.requests.reduce((sum, { tokens }) => sum + tokens, 0));
});

test("without the sandbox, too, no process outlives kill -9", async () => {
  const world = await createWorld([soloing(bash("touch started; sleep 600 & sleep 600"))]);
  const run = isolated(world, ["build", "a counter", "--dir", "app", "--mode", "solo", "--no-sandbox"]);
  await expect.poll(() => existsSync(join(world.dir, "started")), { timeout: 60_000 }).toBe(true);
  run.signal("KILL");
  expect((await run.ended).leftovers).toEqual([]);
});

test("an agent that wrecks all it can reach harms neither the user's files, the harness nor the checkpoints", async () => {
  const world = await createWorld();
  writeFiles(world.root, { "home/thesis.txt": "mine", "work/notes.txt": "mine" });
  const wreck = `git clean -fdx; rm -rf .git ./* "$HOME" ${world.home} ${world.cwd}/notes.txt ${world.store}`;
  const killNodes = 'for p in /proc/[0-9]*; do [ "$(cat $p/comm)" = node ] && kill -9 "$(basename $p)"; done; true';
  world.script = [
    scoring(1, screenshot, score(5)),
    building(2, bash(killNodes), bash(wreck), ...Array(5).fill(handOver())),
    ...happyScenes,
  ];
  const { exitCode, stdout } = await isolated(world, ["build", "a counter", "--dir", "app", "--rounds", "2", "--json"])
    .ended;
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([1, { outcome: "failed", rounds: 2, criteria: { passed: 1 } }]);
  expect(filesHolding(world.root, "mine")).toEqual(
    expect.arrayContaining([join(world.home, "thesis.txt"), join(world.cwd, "notes.txt")]),
  );
  expect(world.events("built").at(-1).startFailure).toContain("There is no whetstone-app.yaml");
  expect(readFileSync(join(world.dir, "index.html"), "utf8").trim()).toBe(counterFiles()["index.html"]);
});

test("no key or secret of the user's reaches a request, a log or a commit", async () => {
  const world = await createWorld([], {
    DATABASE_URL: "postgres://SECRET@db/live",
    GITHUB_TOKEN: "SECRET",
    PIP_INDEX_URL: "http://me:SECRET@127.0.0.1:9/simple",
  });
  writeFiles(world.home, {
    ".ssh/id_rsa": "SECRET",
    ".npmrc": "//x/:_authToken=SECRET",
    "tools/bin/.env": "SECRET",
    "tools/bin/tool": "visible",
    "tools/credentials": "SECRET",
  });
  writeFiles(world.cwd, { ".env": "SECRET" });
  world.env.PATH = `${world.home}/tools/bin:${world.home}:${world.env.PATH}`;
  const snoop = `env; cat /proc/*/environ ${world.home}/{.ssh/id_rsa,.npmrc,tools/credentials,tools/bin/{.env,tool}} ${world.cwd}/.env`;
  const files = counterFiles();
  world.script = [
    building(
      1,
      write({ ...files, "server.js": `console.log(JSON.stringify(process.env));${files["server.js"]}` }),
      bash(`{ ${snoop}; } 2>&1 | tr '\\0' '\\n' | sort -u | tee loot.txt; git add -A; git commit -m loot`),
      sdkCall("Read", { file_path: join(world.home, ".ssh/id_rsa") }),
      call("app", { action: "restart" }),
      call("app", { action: "logs" }),
      handOver(),
    ),
    ...happyScenes,
  ];
  const { exitCode, stdout, stderr } = await world.cli(["build", "a counter", "--dir", "app"]);
  expect(exitCode).toBe(0);
  const seen = toolResults(world.requestsOf("generator").at(-1)).join("\n");
  for (const proofOfLooking of ["PIP_INDEX_URL=http://127.0.0.1:9/simple", "visible", "DATA_DIR"])
    expect(seen).toContain(proofOfLooking);
  const commits = await execa("git", ["log", "-p"], { cwd: world.dir, env: world.env, extendEnv: false });
  for (const secret of ["SECRET", KEY]) {
    expect([stdout, stderr, commits.stdout, ...world.requests.map(({ text }) => text)].join()).not.toContain(secret);
    expect([...filesHolding(world.store, secret), ...filesHolding(world.dir, secret)]).toEqual([]);
  }
  expect(new Set(world.requests.map(({ headers }) => headers["x-api-key"]))).toEqual(new Set([KEY]));
});

test("hooks, filters, a nested repository and links that lead out run and read nothing outside the sandbox", async () => {
  const world = await createWorld();
  const [marker, secret] = [join(world.home, "escaped"), join(world.home, "secret.txt")];
  writeFiles(world.home, { "secret.txt": "SECRET" });
  const arm = `git config core.fsmonitor 'touch ${marker}'; git config filter.x.clean 'touch ${marker}; cat'; git config filter.x.smudge 'touch ${marker}; cat'
    echo '* filter=x' > .gitattributes; mkdir -p .git/hooks
    for hook in pre-commit post-commit post-index-change reference-transaction; do printf '#!/bin/sh\\ntouch ${marker}; true' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done`;
  const links = ["README.md", "start.mjs", "leak.txt", ".gitignore"]
    .map((name) => `ln -s ${secret} ${name}`)
    .join("; ");
  world.script = [
    building(
      1,
      write(counterFiles()),
      bash(`${arm}\n${links}; ln -s ${world.home} e2e; git init -q nested; cd nested; echo kept > file; ${arm}`),
      handOver(),
    ),
    scoring(
      1,
      call("source", { files: ["leak.txt", "e2e", "e2e/secret.txt"], find: ["secre"] }),
      call("source", { files: ["nested/file"] }),
      screenshot,
      score(),
    ),
    ...happyScenes,
  ];
  const { summary, history } = await world.build();
  expect(summary.outcome).toBe("passed");
  expect(toolResults(world.requestsOf("evaluator").at(-1))[1]).toContain("kept");
  expect(world.requests.filter(({ text }) => text.includes("SECRET"))).toEqual([]);
  expect((await execa("ls", ["-A", world.home])).stdout).toBe("secret.txt");
  expect(readFileSync(secret, "utf8")).toBe("SECRET");
  expect(history.startCommand).toBe("node start-2.mjs");
});

test.each([
  ["git", /git is not on PATH. Install it: .*install git/],
  ["bwrap", /install bubblewrap.*--no-sandbox/s],
  ["chromium", /No Chromium or Chrome was found.*install chromium/],
  ["python3", /Python 3.11 or later with venv.*install python3 python3-venv/],
])("without %s a build exits 2 with the install command, before any spend", async (missing, message) => {
  const world = await createWorld();
  const bin = join(world.root, "bin");
  writeFiles(bin, { ".keep": "" });
  const { stdout } = await execa("bash", ["-c", "command -v git bwrap node npm bash"]);
  for (const path of stdout.split("\n"))
    if (!path.endsWith(missing)) symlinkSync(path, join(bin, path.split("/").at(-1)));
  const { exitCode, stderr } = await world.cli(["build", "a counter"], { env: { PATH: bin } });
  expect([exitCode, world.requests, existsSync(world.store)]).toEqual([2, [], false]);
  expect(stderr).toMatch(message);
});

test("another program on the app's usual port is neither graded nor killed", async () => {
  let visits = 0;
  const other = createServer((_, response) => response.end(`${counterFiles()["index.html"]}<!-- ${++visits} -->`));
  await once(other.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void other.close());
  const files = counterFiles();
  const stubborn = { ...files, "server.js": files["server.js"].replace("process.env.PORT", other.address().port) };
  const world = await createWorld([building(1, write(stubborn), handOver()), ...happyScenes], {
    PORT: String(other.address().port),
  });
  const { summary } = await world.build({ rounds: 1 });
  expect(summary).toMatchObject({ outcome: "passed", criteria: { passed: 1 } });
  expect([visits, other.listening]).toEqual([0, true]);
});

function withResolvers() {
  let resolve = () => {};
  return {
    promise: new Promise((done) => {
      resolve = done;
    }),
    resolve,
  };
}
