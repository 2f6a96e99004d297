import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "../../../test/support/browser.ts";
import {
  counterFiles,
  countingSteps,
  saveCheck,
  score,
  scoring,
  screenshot,
  testing,
} from "../../../test/support/counter.ts";
import { readJunit } from "../../../test/support/report-readers.ts";
import { createWorld, filesHolding, KEY, writeFiles } from "../../../test/support/world.ts";
import { call } from "../../demo/scenes.ts";

const OUT = ["junit.xml", "summary.md", "report.html"].flatMap((name) => ["--out", `my reports/${name}`]);
const SECRET = "pay_4f8a9c2e71d6";

function reportsOf(world) {
  const read = (name) => readFileSync(join(world.cwd, "my reports", name), "utf8");
  return { cases: readJunit(read("junit.xml")).cases, markdown: read("summary.md"), html: read("report.html") };
}

test("check writes all three formats, with pictures of a failure and without the app's secret", async () => {
  const world = await createWorld();
  const checks = [
    { title: "counts", steps: countingSteps() },
    { title: `<script>alert("${SECRET}")</script>`, steps: countingSteps("Add", SECRET) },
    { title: "idle", steps: [countingSteps()[0], { expect: "present", target: "#n" }] },
  ];
  writeFiles(world.cwd, {
    "site/index.html": counterFiles()["index.html"],
    "all.json": JSON.stringify(checks),
    "app.env": `PAY_SECRET=${SECRET}`,
  });
  const { exitCode, stdout } = await world.cli(["check", "site", "all.json", "--app-env", "app.env", "--json", ...OUT]);
  expect([exitCode, JSON.parse(stdout).checks.map(({ status }) => status)]).toEqual([
    1,
    ["passed", "failed", "vacuous"],
  ]);
  const { cases, markdown, html } = reportsOf(world);
  expect(cases.map(({ result }) => result)).toEqual(["passed", "failure", "error"]);
  expect(cases[1].message).toMatch(/^failed at step 2/);
  for (const text of [markdown, html]) expect(text).toContain("1 of 3 checks passed.");
  expect(html).toContain('src="data:image/jpeg;base64,/9j/');
  expect(html).not.toContain("<script>");
  expect(filesHolding(join(world.cwd, "my reports"), SECRET)).toEqual([]);
  expect(readdirSync(world.root).filter((name) => name.startsWith("whetstone"))).toEqual([]);
});

test("sweep's JUnit is red exactly when its exit code is", async () => {
  const world = await createWorld();
  const page = counterFiles()["index.html"];
  for (const [exitCode, script] of [
    [0, ""],
    [1, "<script>missing()</script>"],
  ]) {
    writeFiles(world.cwd, { "site/index.html": page + script });
    expect(await world.cli(["sweep", "site", ...OUT])).toMatchObject({ exitCode });
    const { cases, markdown } = reportsOf(world);
    expect(cases[0]).toMatchObject(exitCode ? { group: "crash", result: "failure" } : { result: "passed" });
    expect(markdown).toContain(exitCode ? "Sweep of site: failed" : "Sweep of site: passed");
  }
});

test("qa's reports give the numbers of its JSON, are there for --on-end, and are replaced when the app does not start", async () => {
  const world = await createWorld([testing(1, saveCheck()), scoring(1, screenshot, score())]);
  writeFiles(world.dir, counterFiles());
  writeFiles(world.cwd, { "criteria.txt": `A click adds one\nIt prints with ${KEY}` });
  const qa = ["qa", "app", "--criteria", "criteria.txt", "--json", ...OUT];
  const { exitCode, stdout } = await world.cli([
    ...qa,
    "--on-end",
    `cp -r "${world.cwd}/my reports" "${world.cwd}/seen"`,
  ]);
  expect([exitCode, JSON.parse(stdout).criteria]).toEqual([1, { passed: 1, failed: 0, unverified: 1, waived: 0 }]);
  const { cases, markdown, html } = reportsOf(world);
  expect(cases.map(({ result }) => result)).toEqual(["passed", "error"]);
  expect(markdown).toContain("1 passed, 0 failed, 1 unverified, 0 waived");
  expect(html).toMatch(/^<!doctype html>/i);
  expect(readdirSync(join(world.cwd, "seen"))).toHaveLength(3);
  expect(filesHolding(join(world.cwd, "my reports"), KEY)).toEqual([]);

  writeFiles(world.dir, { "server.js": "throw new Error('no such table')" });
  expect(await world.cli(qa)).toMatchObject({ exitCode: 2 });
  expect(reportsOf(world).cases).toMatchObject([{ result: "error", text: expect.stringContaining("no such table") }]);
});

test("a report that could not be written is refused before any work", async () => {
  const world = await createWorld();
  writeFiles(world.cwd, {
    "app/whetstone-app.yaml": "services: { web: { start: exit 1 } }",
    "a.json": JSON.stringify({ title: "counts", steps: countingSteps() }),
    "criteria.md": "A click adds one",
  });
  const refusals = await Promise.all([
    world.cli(["check", "app", "a.json", "--out", "fine.md", "--out", "report.pdf"]),
    world.cli(["sweep", "app", "--out", "a.json/report.md"]),
    world.cli(["qa", "app", "--criteria", "criteria.md", "--out", "criteria.md"]),
  ]);
  for (const refusal of refusals)
    expect(refusal).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--out") });
  expect([world.requests, existsSync(world.store), existsSync(join(world.cwd, "fine.md"))]).toEqual([[], false, false]);
});

test("a token in the URL opens the app, and reaches neither the model, the output nor a report", async () => {
  const world = await createWorld([testing(1, call("browser", {}), saveCheck()), scoring(1, screenshot, score())]);
  const token = "Zm9v%2Bab+cd_0123456789";
  const page = `${counterFiles()["index.html"]}<button>Dead</button><script>console.error(location.href); fetch("/gone" + location.search)</script>`;
  const app = await startApp({
    "/": ({ url }, response) => response.setHeader("content-type", "text/html").end(url.includes(token) ? page : "No"),
  });
  onTestFinished(app.stop);
  const url = `${app.url}?view=week&token=${token}`;
  writeFiles(world.cwd, { "criteria.txt": "A click adds one" });

  const said = [];
  for (const command of [["sweep"], ["qa", "--criteria", "criteria.txt", "--allow-writes"]]) {
    const { all } = await world.cli([...command, url, ...OUT], { all: true });
    expect(all).toContain("view=week&token=[URL_TOKEN_token]");
    said.push(all, JSON.stringify(reportsOf(world)));
  }
  expect(said[2]).toContain("✓ F1.1");
  await app.stop();
  said.push((await world.cli(["sweep", url])).stderr, ...world.requests.map(({ text }) => text));
  expect(said[4]).toContain("Nothing answers");
  expect(said.filter((text) => text.includes(token))).toEqual([]);
  // The journal keeps the address whole, since a resume needs it.
  expect(filesHolding(world.store, token)).toEqual([join(world.runDir(), "journal.jsonl")]);
});
