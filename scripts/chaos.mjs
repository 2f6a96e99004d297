// Kills the demo with `kill -9` at seeded random moments, resumes it each time, and compares the end with a calm run.
// Usage: node scripts/chaos.mjs [--kills 100] [--per-run 5] [--seed 1] [--mode continuous] [--mode parallel]
// The modes take turns. Linux only: each try has its own pid namespace.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { execa } from "execa";
import fc from "fast-check";
import { journalFile } from "../dist/journal/file.js";
import { readJournal } from "../dist/journal/read.js";
import { readRun } from "../dist/run/store/state.js";
import { runFolders } from "../dist/run/store/store.js";
import { allowedEnvironment } from "../dist/sandbox/environment.js";

const BIN = join(import.meta.dirname, "../dist/cli/main.js");
const SUPERVISOR = join(import.meta.dirname, "supervise.sh");
const COUNTER = join(import.meta.dirname, "count-replies.mjs");
const number = (value) => ({ type: "string", default: String(value) });
const mode = { type: "string", multiple: true, default: ["continuous", "parallel"] };
const { values } = parseArgs({ options: { mode, kills: number(100), "per-run": number(5), seed: number(1) } });
const [wanted, perRun, firstSeed] = [values.kills, values["per-run"], values.seed].map(Number);

/** Runs the demo to its end. A moment is a count of finished steps, a further count of events, and a delay. */
async function survive(demo, moments) {
  const cwd = mkdtempSync(join(tmpdir(), "whetstone-chaos-"));
  const env = {
    ...allowedEnvironment(process.env),
    HOME: join(cwd, "home"),
    TMPDIR: cwd,
    WHETSTONE_HOME: join(cwd, "store"),
  };
  mkdirSync(env.HOME);
  const runDir = () => runFolders({ env, cwd })[0];
  const events = () => (runDir() ? readJournal(runDir()).events : []);
  const finished = () => events().filter(({ type }) => type === "step-finished").length;
  let kills = 0;

  for (const moment of [...moments, undefined]) {
    const args = runDir() ? ["resume", "--json"] : ["demo", demo, "--dir", "app", "--json"];
    const namespace = ["--map-current-user", "--pid", "--mount-proc", "--kill-child"];
    const child = execa(
      "unshare",
      [...namespace, "bash", SUPERVISOR, process.execPath, "--import", COUNTER, BIN, ...args],
      {
        cwd,
        env,
        extendEnv: false,
        reject: false,
        stdio: ["pipe", "pipe", "pipe", "pipe"],
      },
    );
    const until = async (isTime) => {
      while (child.exitCode === null && !isTime()) await sleep(25);
    };
    if (moment) {
      await until(() => finished() >= moment.steps);
      const seen = events().length;
      await until(() => events().length >= seen + moment.events);
      await sleep(moment.ms);
      if (child.exitCode === null) child.stdin.write("KILL\n");
    }
    const before = runDir() ? readFileSync(journalFile(runDir()), "utf8").replace(/[^\n]*$/, "") : "";
    const { exitCode, stdio, stderr } = await child;
    assert.equal(stdio[3].trim(), "", "a process was left");
    if (runDir()) assert.ok(readFileSync(journalFile(runDir()), "utf8").startsWith(before), "the journal lost a line");
    if (exitCode !== 137) {
      assert.equal(exitCode, 0, `${cwd}\n${stderr}`);
      break;
    }
    kills += 1;
    if (runDir()) assert.match(readRun(runDir()).summary.outcome, /paused|passed/);
  }

  assertNothingRepeatedOrForgotten(runDir(), events());
  const { outcome, rounds, criteria } = readRun(runDir()).summary;
  const { checkpoint } = events().findLast(({ type }) => type === "left");
  assert.ok(existsSync(join(cwd, "app/start.mjs")));
  const end = { outcome, rounds, criteria, checkpoint };
  return { end, kills, steps: finished(), discard: () => rmSync(cwd, { recursive: true, force: true }) };
}

function assertNothingRepeatedOrForgotten(runDir, events) {
  const done = new Set();
  for (const { type, key } of events) {
    if (type.startsWith("step-")) assert.ok(!done.has(key), `${key} was repeated`);
    if (type === "step-finished") done.add(key);
  }
  // Only a reply that had not reached the gateway when it died can be missing.
  const served = readFileSync(join(runDir, "../../../replies.log"), "utf8");
  const recorded = events.filter(({ type, usage }) => type === "spent" && usage.input > 0);
  const resumes = events.filter(({ type }) => type === "run-resumed").length;
  const atOnce = Math.max(1, ...events.map(({ builder = 1 }) => builder));
  assert.ok(served.length > 0 && served.length - recorded.length <= resumes * atOnce, "spend was forgotten");
  inFlight += served.length - recorded.length;
}

let inFlight = 0;
const calmRuns = new Map();
let kills = 0;
for (let seed = firstSeed; kills < wanted; seed++) {
  const demo = values.mode[(seed - firstSeed) % values.mode.length];
  const calm = calmRuns.get(demo) ?? (await survive(demo, []));
  calm.discard();
  calmRuns.set(demo, calm);
  const moment = fc.record({ steps: fc.nat(calm.steps - 1), events: fc.nat(6), ms: fc.nat(1200) });
  const moments = fc.sample(fc.noBias(moment), { seed, numRuns: Math.min(perRun, wanted - kills) });
  const stormy = await survive(
    demo,
    moments.sort((first, second) => first.steps - second.steps),
  );
  assert.deepEqual(stormy.end, calm.end, `seed ${seed} in ${demo} mode ended differently`);
  stormy.discard();
  kills += stormy.kills;
  console.log(`seed ${seed}, ${demo}: ${stormy.kills} kills, same verdict and same app`);
}
console.log(`${kills} kills survived. ${inFlight} replies were on their way to the gateway at a kill.`);
