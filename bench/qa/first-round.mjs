import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { serveModel } from "../../dist/demo/model-server.js";
import { allowedEnvironment } from "../../dist/sandbox/environment.js";
import { seconds } from "./measure.mjs";
import { STORIES } from "./stockroom-criteria.mjs";
import { evaluatorTurn } from "./stockroom-evaluator.mjs";

const ROOT = join(import.meta.dirname, "../..");
const MAIN = "dist/cli/main.js";
const REPLY_MS = 10_000;

/** A built copy of Whetstone: the folder itself, or one that is made from a git ref. */
async function built(release, folder) {
  if (existsSync(join(release, MAIN))) return resolve(release);
  mkdirSync(folder);
  await execa("git", ["archive", release], { cwd: ROOT, encoding: "buffer" }).pipe("tar", ["-x", "-C", folder]);
  await execa("npm", ["ci", "--ignore-scripts", "--no-audit"], { cwd: folder });
  await execa("npm", ["run", "build"], { cwd: folder });
  return folder;
}

/** Has one version test the app, on its default settings, and times the round from its journal. */
async function timeRound(whetstone, folder) {
  cpSync(join(import.meta.dirname, "stockroom"), join(folder, "app"), { recursive: true });
  writeFileSync(join(folder, "criteria.txt"), STORIES.map(({ text }) => `${text}\n`).join(""));
  let replies = 0;
  const model = await serveModel(async (request) => {
    replies += 1;
    await new Promise((done) => setTimeout(done, REPLY_MS));
    return evaluatorTurn(request);
  });
  const env = {
    ...allowedEnvironment(process.env),
    HOME: join(folder, "home"),
    WHETSTONE_HOME: join(folder, "store"),
    ANTHROPIC_API_KEY: "scripted-model",
    ANTHROPIC_BASE_URL: model.url,
  };
  const args = [join(whetstone, MAIN), "qa", "app", "--criteria", "criteria.txt", "--json"];
  const options = { cwd: folder, env, extendEnv: false, reject: false };
  const { stdout, stderr } = await execa(process.execPath, args, options).finally(model.close);
  const { passed, failed } = JSON.parse(stdout || "{}").criteria ?? {};
  const failing = STORIES.filter(({ fails }) => fails).length;
  if (passed !== STORIES.length - failing || failed !== failing)
    throw new Error(`${whetstone} came to another verdict:\n${stdout}\n${stderr.slice(-4000)}`);

  const [run] = readdirSync(join(folder, "store/runs"));
  const lines = readFileSync(join(folder, "store/runs", run, "journal.jsonl"), "utf8").trim();
  const events = lines.split("\n").flatMap((line) => JSON.parse(line));
  const timeOf = (wanted) => events.find(({ type }) => type === wanted).at;
  return { ms: timeOf("round-reviewed") - timeOf("round-started"), replies };
}

/** A first round of QA, sweep and scores included, beside an earlier release. The app's install is left out. */
export async function firstRound({ folder, release }) {
  const ours = await timeRound(ROOT, join(folder, "ours"));
  const theirs = await timeRound(await built(release, join(folder, "release")), join(folder, "theirs"));
  const shown = ({ ms, replies }) => `${seconds(ms)}, ${replies} replies`;
  return [
    {
      work: `A first round of ${STORIES.length} criteria`,
      measured: `${shown(ours)} (${(theirs.ms / ours.ms).toFixed(1)}x faster)`,
      baseline: `${shown(theirs)} (release)`,
      target: "at least 2x faster",
      holds: ours.ms * 2 <= theirs.ms,
    },
  ];
}
