// What large inputs cost: a change to a repository of many files, and `list` on many long runs. Needs `npm run build`.
//   node bench/large.mjs [--files 30000] [--runs 300]      0 leaves one out
import { execFileSync } from "node:child_process";
import { linkSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { serveModel } from "../dist/demo/model-server.js";
import { call, nextTurn, scene, sdkCall } from "../dist/demo/scenes.js";
import { GIT_IDENTITY } from "../dist/workspace/app-git.js";
import { writeLongRun } from "./dashboard/long-run.mjs";
import { BIN, compare, measure, print } from "./process.mjs";

const MOST_MEGABYTES = 300;
const option = (value) => ({ type: "string", default: value });
const { values: flags } = parseArgs({ options: { files: option("30000"), runs: option("300") } });
const root = realpathSync(mkdtempSync(join(tmpdir(), "whetstone-bench-")));

function machine(name, more) {
  const cwd = join(root, name);
  mkdirSync(join(cwd, "home"), { recursive: true });
  return {
    cwd,
    env: { PATH: process.env.PATH, HOME: join(cwd, "home"), TMPDIR: root, WHETSTONE_HOME: join(cwd, "store"), ...more },
  };
}

const printMemory = (name, { megabytes, wall }) =>
  print(
    name,
    `${megabytes.toFixed(0)} MB, in ${wall.toFixed(1)} s`,
    `${MOST_MEGABYTES} MB`,
    megabytes < MOST_MEGABYTES,
  );

const APP = {
  "whetstone-app.yaml": "services: { web: { start: node server.cjs } }",
  "index.html": `<!doctype html><html lang=en><title>Counter</title><main><h1>Counter</h1><p id=n>0</p><button onclick="n.textContent=+n.textContent+0">Add</button></main>`,
  "server.cjs": `require("http").createServer((_, response) =>
    response.setHeader("content-type", "text/html").end(require("fs").readFileSync("index.html"))).listen(process.env.PORT)`,
};
const STORY = { text: "A click adds one.", source: "brief" };
const SPEC = { name: "Count", overview: "Counts.", audience: "Doormen.", dataModel: "A number.", design: "Plain." };
const STEPS = [
  { do: "click", target: "text=Add", proves: true },
  { expect: "text", target: "#n", equals: "1" },
];
const SCORES = ["depth", "functionality", "design", "code"].map((name) => [name, { reason: "Seen.", score: 8 }]);
const SCENES = [
  scene(
    "planner",
    /^# Plan/m,
    call("submit_spec", { ...SPEC, features: [{ title: "Count", description: "A button.", stories: [STORY] }] }),
  ),
  scene(
    "generator",
    /^# Round/m,
    sdkCall("Bash", { command: "sed -i 's/+0/+1/' index.html" }),
    call("hand_over", { summary: "It counts." }),
  ),
  scene(
    "evaluator",
    /^# Round \d+: test/m,
    call("save_checks", { checks: [{ criterion: "F1.1", title: "Adds", steps: STEPS }] }),
  ),
  scene(
    "evaluator",
    /^# Round \d+: journeys/m,
    call("browser", { show: "screenshot" }),
    call("score", { ...Object.fromEntries(SCORES), summary: "It counts." }),
  ),
];

/** A whole run, from the copy of the repository to the delivered branch. */
async function repository(count) {
  const model = await serveModel((request) => nextTurn(SCENES, request));
  const here = machine("repository", { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: model.url });
  const app = join(here.cwd, "app");
  for (let index = 0; index < count; index++) {
    const folder = join(app, "src", `part-${Math.floor(index / 1000)}`, `module-${Math.floor(index / 50)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file-${index}.js`), `export const value = ${index};\n`);
  }
  for (const [name, text] of Object.entries(APP)) writeFileSync(join(app, name), text);
  const commit = "git init -q && git add -A && git -c gc.auto=0 -c maintenance.auto=false commit -qm Start";
  execFileSync("sh", ["-c", commit], { cwd: app, env: { ...here.env, ...GIT_IDENTITY } });
  const run = await measure([BIN, "build", "make it count", "--dir=app"], here).finally(model.close);
  printMemory(`A change to ${count} files, peak RSS`, run);
  print("Its wait for a first line", `${run.silence.toFixed(1)} s`, "5 s", run.silence < 5);
}

async function manyRuns(count) {
  const here = machine("runs");
  const { runDir } = await writeLongRun(here.env.WHETSTONE_HOME, { events: 10_000, criteria: 150, pictures: 1 });
  for (let copy = 1; copy < count; copy++) {
    mkdirSync(`${runDir}-${copy}`);
    linkSync(join(runDir, "journal.jsonl"), join(`${runDir}-${copy}`, "journal.jsonl"));
  }
  const [list, version] = ["list", "--version"].map((command) => () => measure([BIN, command], here));
  // A run that ends leaves what `list` needs. These did not, as if an earlier version had made them.
  printMemory(`First list of ${count} runs, peak RSS`, await list());
  printMemory("A later list, peak RSS", await list());
  await compare("That list / --version", 15, list, version, 3);
}

try {
  if (Number(flags.files) > 0) await repository(Number(flags.files));
  if (Number(flags.runs) > 0) await manyRuns(Number(flags.runs));
} finally {
  rmSync(root, { recursive: true, force: true });
}
