import { chmodSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { bash, counterFiles, happyScenes, MANIFEST, marking, soloing, write } from "../../../test/support/counter.ts";
import { createWorld, reject, toolResults, writeFiles } from "../../../test/support/world.ts";
import { nextTurn, scene } from "../../demo/scenes.ts";
import { DEMO_STUDY } from "../../demo/study.ts";
import { readJournal } from "../../journal/read.ts";
import { runFolders } from "../../run/store/store.ts";
import { readStudy } from "./folder.ts";
import { openStudy } from "./open.ts";
import { analyse } from "./results.ts";
import { locally, runStudy } from "./run-study.ts";
import { readStudyFile } from "./study-file.ts";

const CRITERION = "Pressing the button raises the count by one.";

async function conduct(world, study) {
  const shared = {
    budget: 100,
    repeats: 1,
    settings: { mode: "solo", budget: 5 },
    grader: { budget: 2, sweepSeconds: 0 },
  };
  writeFiles(world.cwd, { "trial.yaml": stringify({ ...shared, ...study }) });
  const { signal } = new AbortController();
  const host = { env: world.env, cwd: world.cwd, clock: world.clock, signal, settings: { sandbox: true } };
  const opened = await openStudy(host, join(world.cwd, "out"), readStudyFile(join(world.cwd, "trial.yaml")));
  return runStudy(opened.study, locally(host, 2), signal).finally(opened.close);
}

const briefs = { counter: { text: "a counter", criteria: [CRITERION] } };
const spentInJournals = (world) =>
  runFolders(world).reduce((sum, runDir) => sum + readJournal(runDir).history.spend.usd, 0);

test("demo study finds that the evaluator helps, declines to call the design guide, and says that it is scripted", async () => {
  const world = await createWorld();
  const { exitCode, stdout, stderr } = await world.cli([
    "demo",
    "study",
    "--dir",
    "my study",
    "--repeats",
    "1",
    "--json",
  ]);
  expect(exitCode, stderr).toBe(0);
  expect(stderr.indexOf("The cap is $40.00")).toBeLessThan(stderr.indexOf("criteria settled"));
  const results = JSON.parse(stdout);
  // The script is the same each time, so one run of each variant stands for all of the demo's repeats.
  const repeated = Array.from({ length: DEMO_STUDY.repeats }, () => results.cells).flat();
  expect(analyse(readStudy(join(world.cwd, "my study")).plan, repeated).comparisons).toMatchObject([
    { part: "evaluator", call: "helps" },
    { part: "designGuide", call: "too few runs to tell" },
  ]);
  // Its own run ended `built`, with nothing failed.
  expect(results.cells.find(({ variant }) => variant === "no-evaluator")).toMatchObject({
    build: { outcome: "built" },
    grade: { standings: ["passed", "failed", "failed"] },
  });
  expect(results.spendUsd).toBeCloseTo(spentInJournals(world), 5);
  const report = readFileSync(join(world.cwd, "my study", "report.html"), "utf8");
  expect(report).toContain("The model is scripted");
  expect(report.match(/<img src="data:image/g)).toHaveLength(3);
  expect(world.requests).toEqual([]);

  const again = await world.cli(["study", "my study", "--json"]);
  expect(JSON.parse(again.stdout)).toEqual(results);
});

test("every app gets the same chances to start, and only one that cannot scores zero", async () => {
  const { "whetstone-app.yaml": _, ...noManifest } = counterFiles();
  const offline = "services:\n  web:\n    install: echo 'npm error code EAI_AGAIN'; false\n    start: node server.js\n";
  const apps = {
    "model-static": { "index.html": noManifest["index.html"] },
    "model-server": noManifest,
    "model-broken": { ...counterFiles(), "server.js": "throw new Error('typo')" },
    "model-offline": { ...counterFiles(), "whetstone-app.yaml": offline },
  };
  // It also mends the code, which must count for nothing.
  const starting = scene(
    "generator",
    /^# Get this app running/m,
    write({ ...counterFiles(), "whetstone-app.yaml": MANIFEST }),
  );
  const world = await createWorld((request) =>
    nextTurn([marking(), starting, soloing(write(apps[request.body.model] ?? {})), ...happyScenes], request),
  );
  const variants = Object.fromEntries(Object.keys(apps).map((model) => [model, { model }]));
  const results = await conduct(world, { briefs, variants });

  const cells = Object.fromEntries(results.cells.map((cell) => [cell.variant, cell]));
  expect(cells).toMatchObject({
    "model-static": { launch: { by: "convention" }, quality: 1 },
    "model-server": { launch: { by: "model" }, quality: 1 },
    "model-broken": { launch: { failure: expect.stringContaining("typo") }, quality: 0 },
    "model-offline": { problem: expect.stringContaining("EAI_AGAIN"), quality: undefined },
  });
  expect(results.outcome).toBe("paused");

  const [builders, graders] = [true, false].map((builds) =>
    world.requests.filter(({ body }) => body.model in apps === builds),
  );
  expect(builders.filter(({ text }) => text.includes(CRITERION))).toEqual([]);
  expect(graders.filter(({ text }) => /model-(static|server|broken)/.test(text))).toEqual([]);
  expect(graders.filter(({ text }) => text.includes("# Mark these") && !text.includes("tool_result"))).toHaveLength(1);
});

test("a builder that searches its machine finds given criteria nowhere, though their file lies in a folder that it sees", async () => {
  const search = `ls "$(dirname "$(command -v marker)")"; grep -rsh "raises the coun[t]" "$(dirname "$(command -v marker)")" ../../.. ../../../.. /tmp; echo searched`;
  const world = await createWorld([marking(), soloing(bash(search), write(counterFiles())), ...happyScenes]);
  const tools = join(world.root, "tools/bin");
  writeFiles(tools, { marker: "", "checklist.md": `\uFEFF# Checklist\r\n\r\n- [ ] ${CRITERION}\r\n` });
  chmodSync(join(tools, "marker"), 0o755);
  world.env.PATH += `:${tools}`;

  const results = await conduct(world, {
    briefs: { counter: { text: "a counter", criteria: join(tools, "checklist.md") } },
  });

  expect(results.cells).toMatchObject([{ quality: 1 }]);
  const builders = world.requestsOf("generator");
  expect(toolResults(builders.at(-1))[0]).toMatch(/marker.*searched/s);
  expect(builders.filter(({ text }) => text.includes(CRITERION))).toEqual([]);
  expect(world.requestsOf("evaluator").at(-1).text).toContain(CRITERION);
});

test("a fault, a lost run, a silent grader and the study's cap each cost a cell nothing", async () => {
  const costly = { ...write(counterFiles()), usage: { output_tokens: 100_000 } };
  const world = await createWorld((request, response) => {
    const role = request.headers["x-whetstone-role"];
    const hasWritten = JSON.stringify(request.body.messages).includes("tool_result");
    if (role === "generator" && hasWritten) return void reject(response, 400, "Your credit balance is too low");
    return nextTurn([marking(), soloing(costly)], request);
  });

  const faulted = await conduct(world, { briefs, budget: 10 });
  expect(faulted).toMatchObject({
    outcome: "paused",
    reason: expect.stringContaining("credit"),
    cells: [{ quality: undefined }],
  });
  expect(faulted.spendUsd).toBeCloseTo(spentInJournals(world), 5);

  // The run is deleted, and what it spent leaves too little for another.
  const [lost] = runFolders(world);
  rmSync(lost, { recursive: true });
  const requests = world.requests.length;
  const starved = await conduct(world, { briefs, budget: 8 });
  expect(starved).toMatchObject({
    reason: expect.stringContaining("Raise it with --budget"),
    spendUsd: faulted.spendUsd,
  });
  expect(starved.cells).toMatchObject([{ quality: undefined }]);
  expect(world.requests).toHaveLength(requests);

  // The first grader says nothing.
  world.script = (request) => {
    const grades = runFolders(world).filter((runDir) => readJournal(runDir).history.start.target);
    return nextTurn([soloing(costly), ...(grades.length > 1 ? happyScenes : [])], request);
  };
  const finished = await conduct(world, { briefs, budget: 30 });
  expect(finished).toMatchObject({
    outcome: "finished",
    cells: [{ quality: 1, build: { costUsd: expect.closeTo(2.1, 0) } }],
  });
  expect(finished.spendUsd - spentInJournals(world)).toBeCloseTo(faulted.cells[0].spendUsd, 5);
});

test("a build that spends its own cap is graded as it stands", async () => {
  const costly = { ...write(counterFiles()), usage: { output_tokens: 300_000 } };
  const world = await createWorld([marking(), soloing(costly, bash("rm server.js")), ...happyScenes]);
  expect(await conduct(world, { briefs })).toMatchObject({
    outcome: "finished",
    cells: [{ quality: 1, build: { reachedCap: true } }],
  });
});
