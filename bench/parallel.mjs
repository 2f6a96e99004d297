// `parallel` against `continuous` on a spec of eight features, with a scripted model that writes at a real model's pace.
// Needs `npm run build`.
//   node bench/parallel.mjs [--scale 1] [--builders 3 --builders 4]      --scale multiplies the length of the code
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { tokensIn } from "../dist/app/fakes/scripted-reply.js";
import { serveModel } from "../dist/demo/model-server.js";
import { nextTurn } from "../dist/demo/scenes.js";
import { allowedEnvironment } from "../dist/sandbox/environment.js";
import { tallyScenes } from "./parallel/tally-scenes.mjs";
import { seconds, timed } from "./qa/measure.mjs";

const BIN = join(import.meta.dirname, "../dist/cli/main.js");
const PACE = { firstTokenMs: 1500, tokensPerSecond: 70 };
const { values: flags } = parseArgs({
  options: {
    scale: { type: "string", default: "1" },
    builders: { type: "string", multiple: true, default: ["3", "4"] },
  },
});
if (!(Number(flags.scale) > 0)) throw new Error("--scale takes a number above 0.");
const scenes = tallyScenes(Number(flags.scale));

/** A whole run, from the brief to the delivered app. Tokens are all that is read and written, cached or not. */
async function run(...options) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "whetstone-bench-")));
  mkdirSync(join(cwd, "home"));
  let tokens = 0;
  const model = await serveModel(async (request) => {
    const turn = nextTurn(scenes, request);
    const written = tokensIn(JSON.stringify(turn).length);
    tokens += request.tokens + written;
    await sleep(PACE.firstTokenMs + (1000 * written) / PACE.tokensPerSecond);
    return turn;
  });
  const env = {
    ...allowedEnvironment(process.env),
    HOME: join(cwd, "home"),
    TMPDIR: cwd,
    WHETSTONE_HOME: join(cwd, "store"),
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "scripted-model",
  };
  const args = [BIN, "build", "eight tallies", "--dir", "app", "--stack", "none", "--rounds", "1", ...options];
  try {
    // It exits with an error unless all eight features pass QA.
    const ms = await timed(() => execa(process.execPath, args, { cwd, env, extendEnv: false }));
    return { ms, tokens };
  } finally {
    model.close();
    rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function runEachParallel() {
  const results = [];
  for (const builders of flags.builders)
    results.push({ builders, ...(await run("--mode", "parallel", "--builders", builders)) });
  return results;
}

// A run mostly waits for its model, so the long one goes on beside the others.
const [continuous, parallel] = await Promise.all([run("--mode", "continuous"), runEachParallel()]);
const thousands = (tokens) => `${Math.round(tokens / 1000)}k`;
const row = (measured, baseline, show, most) => ({
  measured: `${show(measured)} (${(measured / baseline).toFixed(2)}x)`,
  baseline: `${show(baseline)} (continuous)`,
  target: `at most ${most}x`,
  holds: measured <= baseline * most,
});
const rows = Object.fromEntries(
  parallel.flatMap(({ builders, ms, tokens }) => [
    [`Eight features, ${builders} builders: time`, row(ms, continuous.ms, seconds, 0.5)],
    [`Eight features, ${builders} builders: tokens`, row(tokens, continuous.tokens, thousands, 1.3)],
  ]),
);
console.table(rows);
console.log(`${availableParallelism()} cores, load average ${loadavg()[1].toFixed(1)}, Node ${process.versions.node}`);
process.exitCode = Object.values(rows).every(({ holds }) => holds) ? 0 : 1;
