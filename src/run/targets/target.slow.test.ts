import { once } from "node:events";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import {
  counterFiles,
  countingSteps,
  fileBug,
  saveCheck,
  score,
  scoring,
  screenshot,
  testing,
} from "../../../test/support/counter.ts";
import { createWorld, toolResults, writeFiles } from "../../../test/support/world.ts";
import { call } from "../../demo/scenes.ts";

const json = (value) => JSON.stringify(value);

/** An app whose button writes to its server. */
async function guestBook() {
  const book = { writes: 0, url: "" };
  const page = `<!doctype html><h1>Guests</h1><p id=n>0</p><button onclick="fetch('/',{method:'POST'}).then(r=>r.ok&&r.text()).then(t=>t&&(n.textContent=t))">Add</button>`;
  const server = createServer((request, response) => {
    response.setHeader("content-type", "text/html");
    response.end(request.method === "POST" ? String(++book.writes) : page);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  book.url = `http://127.0.0.1:${server.address().port}`;
  return book;
}

test("check serves a folder with only an index.html, follows no link out of it, and exits 0 only when all pass", async () => {
  const world = await createWorld([], { ANTHROPIC_API_KEY: undefined });
  writeFiles(world.cwd, {
    "secret.txt": "SECRET",
    "site/index.html": counterFiles()["index.html"],
    "site/.env.local": "SECRET",
    "checks/good.json": json({ title: "counts", steps: countingSteps() }),
    "checks/hidden.json": json({
      title: "hides",
      steps: [
        { do: "api", path: "/leak.txt" },
        { expect: "status", equals: 404 },
        { do: "api", path: "/.env.local" },
        { expect: "status", equals: 404 },
        ...countingSteps(),
      ],
    }),
    "checks/idle.json": json({ title: "idle", steps: [countingSteps()[0], { expect: "present", target: "#n" }] }),
  });
  symlinkSync("../secret.txt", join(world.cwd, "site/leak.txt"));
  const { exitCode, stdout } = await world.cli(["check", "site", "checks", "--json"]);
  const statuses = JSON.parse(stdout).checks.map(({ title, status }) => `${title} ${status}`);
  expect([exitCode, statuses]).toEqual([1, ["counts passed", "hides passed", "idle vacuous"]]);
});

test("a folder with a manifest runs from a copy, where a restart exposes data that lives only in memory", async () => {
  const world = await createWorld();
  const server = (
    keeps,
  ) => `const fs = require("fs"); let n = ${keeps} && fs.existsSync("n") ? +fs.readFileSync("n") : 0;
    require("http").createServer((request, response) => {
      if (request.method === "POST") fs.writeFileSync("n", String(++n));
      response.setHeader("content-type", "text/html");
      response.end("<p id=n>" + n + "</p><form method=post><button>Add</button></form>");
    }).listen(process.env.PORT, "::1");`;
  const steps = [...countingSteps(), { do: "goto", path: "/" }, { do: "restart" }, countingSteps()[1]];
  writeFiles(world.cwd, { "kept.yaml": [1, 2, 3].map(() => json({ title: "kept", steps })).join("\n---\n") });
  writeFiles(world.dir, { ...counterFiles(), "server.js": server(true) });
  expect((await world.cli(["check", "app", "kept.yaml"])).stdout).toContain("3 of 3 checks passed");
  expect(readdirSync(world.dir).sort()).toEqual(Object.keys(counterFiles()).sort());

  writeFiles(world.root, { "work/app/server.js": server(false), "work/kept.yaml": json({ title: "kept", steps }) });
  expect(await world.cli(["check", "app", "kept.yaml"])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("failed at step 5"),
  });
});

test("sweep exits 1 on an error, and on a URL writes only when it is allowed to", async () => {
  const [world, book] = [await createWorld(), await guestBook()];
  writeFiles(world.dir, { "index.html": "<!doctype html><h1>Report</h1><button>Export</button>" });
  const dead = await world.cli(["sweep", "app", "--json"]);
  expect(dead.exitCode).toBe(1);
  expect(JSON.parse(dead.stdout).findings).toContainEqual(
    expect.objectContaining({ kind: "dead-control", target: expect.stringContaining("Export") }),
  );

  const careful = await world.cli(["sweep", book.url]);
  expect([careful.exitCode, book.writes]).toEqual([0, 0]);
  expect(careful.stdout).toMatch(/left alone .*"Add"[\s\S]*--allow-writes/);
  await world.cli(["sweep", book.url, "--reset", "echo reset >> resets"]);
  expect([book.writes > 0, readFileSync(join(world.cwd, "resets"), "utf8")]).toEqual([
    true,
    expect.stringContaining("reset"),
  ]);
});

test("qa holds a folder to the user's list, leaves it untouched, and keeps the checks", async () => {
  const heading = [{ expect: "text", target: "h1", equals: "Counter" }];
  const world = await createWorld([
    testing(
      1,
      call("mark_criteria", { marks: [{ id: "F1.2", kind: "content" }] }),
      fileBug(),
      saveCheck(heading, "F1.2"),
    ),
    scoring(1, screenshot, score(3)),
  ]);
  writeFiles(world.dir, { "index.html": counterFiles({ step: 2 })["index.html"] });
  writeFileSync(join(world.cwd, "list.md"), "\uFEFF# Criteria\r\n\r\n- [ ] A click adds one.\r\n2. 有标题\r\n");
  const { exitCode, stdout } = await world.cli(["qa", "app", "--criteria", "list.md", "--json"]);
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    1,
    { outcome: "failed", dir: world.dir, rounds: 1, criteria: { passed: 1, failed: 1 } },
  ]);
  expect(world.requests[0].text).toContain("- F1.1 A click adds one.\\n- F1.2 有标题");
  expect(world.requests.every(({ role }) => role === "evaluator")).toBe(true);
  expect(readdirSync(world.dir)).toEqual(["index.html"]);
  expect(readdirSync(join(world.runDir(), "exchange/checks"))).toHaveLength(2);
});

test("qa on a bare URL sends no write: what needed one is unverified and never a finding", async () => {
  const book = await guestBook();
  const { code: _, ...scores } = score().calls[0].input;
  const world = await createWorld([
    testing(
      1,
      fileBug(),
      fileBug(countingSteps(), { check: undefined, whyNoCheck: "I saw it." }),
      saveCheck(),
      fileBug(countingSteps(), { check: undefined, storedCheck: "C1" }),
    ),
    scoring(1, screenshot, call("score", scores)),
  ]);
  writeFiles(world.cwd, { "list.txt": "A click adds one." });
  const reports = ["qa.md", "qa.xml"];
  const { stdout } = await world.cli([
    "qa",
    book.url,
    "--criteria",
    "list.txt",
    "--json",
    ...reports.flatMap((file) => ["--out", file]),
  ]);
  expect(JSON.parse(stdout)).toMatchObject({
    reason: expect.stringContaining("--allow-writes"),
    criteria: { failed: 0, unverified: 1 },
  });
  expect(toolResults(world.requests.findLast(({ text }) => text.includes("# Round 1: test")))).toEqual(
    ["Not filed", "needs a failing check", "stays unverified", "shows no bug"].map((words) =>
      expect.stringContaining(words),
    ),
  );
  const shown = [
    (await world.cli(["status"])).stdout,
    ...reports.map((file) => readFileSync(join(world.cwd, file), "utf8")),
  ];
  for (const text of shown) expect(text).toMatch(/left alone.*Add.*its name says/is);
  expect([book.writes, world.events("finding-filed"), world.events("scored").length]).toEqual([0, [], 1]);
});
