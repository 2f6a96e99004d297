import { chmodSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { counterFiles, countingSteps } from "./support/counter.ts";
import { testProgram } from "./support/programs.ts";
import { readJunit } from "./support/report-readers.ts";
import { createWorld, writeFiles } from "./support/world.ts";

const ROOT = join(import.meta.dirname, "..");
const WORKFLOW = readFileSync(join(ROOT, "examples/github-actions.yml"), "utf8");

test("actionlint accepts the example workflow, and would refuse a broken one", async () => {
  const lint = (input) => execa(testProgram("actionlint"), ["-"], { input, reject: false });
  expect(await lint(WORKFLOW)).toMatchObject({ exitCode: 0, stdout: "" });
  expect((await lint(WORKFLOW.replace("needs: replay", "needs: nothing"))).stdout).toContain("nothing");
});

/** Plays the workflow's steps as a runner would. Artifacts are copies of a folder, and `gh` keeps what it is given. */
function runnerIn(world, values) {
  const files = { GITHUB_PATH: join(world.root, "path"), GITHUB_STEP_SUMMARY: join(world.root, "step-summary") };
  const [temp, artifact] = ["runner temp", "artifact"].map((name) => join(world.root, name));
  writeFiles(world.root, { path: `${world.root}/bin\n`, "bin/gh": '#!/bin/sh\necho "$3"; cat "$5"' });
  chmodSync(join(world.root, "bin/gh"), 0o755);
  const known = { "runner.temp": temp, ...values };
  const filled = (text) => text.replace(/\$\{\{ (.*?) \}\}/g, (_, name) => known[name] ?? "");

  return async (job, { cwd = artifact, without } = {}) => {
    writeFileSync(files.GITHUB_STEP_SUMMARY, "");
    const ran = [];
    for (const step of parse(WORKFLOW).jobs[job].steps.filter(({ name }) => !without || name !== without)) {
      if (!step.if && ran.some(({ failed }) => failed)) continue;
      if (step.uses?.includes("upload-artifact")) cpSync(filled(step.with.path), artifact, { recursive: true });
      if (!step.run) continue;
      const PATH = [...readFileSync(files.GITHUB_PATH, "utf8").trim().split("\n"), world.env.PATH].join(delimiter);
      const own = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, filled(value)]));
      const env = { ...world.env, ...files, RUNNER_TEMP: temp, PATH, ...own };
      ran.push(await execa("bash", ["-e", "-c", step.run], { cwd, env, extendEnv: false, reject: false, all: true }));
    }
    return { ran, artifact, summary: readFileSync(files.GITHUB_STEP_SUMMARY, "utf8") };
  };
}

test("its commands install a tarball, replay with no key, and publish a pass, a failure and an app that does not start", async () => {
  const world = await createWorld([], { ANTHROPIC_API_KEY: undefined });
  const packed = await execa("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", world.root], {
    cwd: ROOT,
    env: world.env,
    extendEnv: false,
  });
  const play = runnerIn(world, {
    "vars.WHETSTONE_PACKAGE": join(world.root, packed.stdout.trim().split("\n").at(-1)),
    "github.event.pull_request.html_url": "the-pull-request",
  });
  const check = JSON.stringify({ title: "A click adds one", steps: countingSteps() });
  writeFiles(world.dir, { ...counterFiles(), "e2e/checks/counts.yaml": check });
  const casesIn = (folder) => readJunit(readFileSync(join(folder, "junit.xml"), "utf8")).cases;

  const good = await play("replay", { cwd: world.dir });
  expect(good.ran.map(({ failed, all }) => failed && all)).toEqual([false, false, false]);
  expect(good.summary).toContain("1 of 1 check passed");
  expect(readdirSync(good.artifact).sort()).toEqual(["junit.xml", "report.html", "summary.md"]);
  expect(casesIn(good.artifact)).toMatchObject([{ name: "A click adds one", result: "passed" }]);

  const again = { cwd: world.dir, without: "Install Whetstone" };
  writeFiles(world.dir, counterFiles({ step: 2 }));
  const bad = await play("replay", again);
  expect(bad.ran.map(({ exitCode }) => exitCode)).toEqual([1, 0]);
  expect(casesIn(bad.artifact)).toMatchObject([{ result: "failure" }]);
  expect((await play("comment")).ran[0].stdout).toBe(`the-pull-request\n${bad.summary.trimEnd()}`);

  writeFiles(world.dir, { "server.js": "throw new Error('no such table')" });
  const dead = await play("replay", again);
  expect(dead.ran.map(({ exitCode }) => exitCode)).toEqual([2, 0]);
  expect(dead.summary).toContain("no such table");
  expect(casesIn(dead.artifact)).toMatchObject([{ result: "error" }]);
  expect(world.requests).toEqual([]);
});
