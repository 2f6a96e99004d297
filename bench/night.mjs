// What a long night costs the machine. Needs `npm run build`.
//   node bench/night.mjs [--turns 500] [--long 5000] [--pairs 7]      --long 0 leaves out the long run
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";

const BIN = join(import.meta.dirname, "../dist/cli/main.js");
const STATUS_PAIRS = 15;
const option = (value) => ({ type: "string", default: value });
const { values: flags } = parseArgs({
  options: { turns: option("500"), long: option("5000"), pairs: option("7"), as: option("bench") },
});

/** Answers at once. The brief says how many Bash turns to take and how many bytes each prints. */
async function model() {
  const { serveModel } = await import("../dist/demo/model-server.js");
  const sessions = new Map();
  const { url } = await serveModel(({ body, headers }) => {
    if (JSON.stringify(body.messages.slice(-2)).includes("<summary>")) return { text: "<summary>Working.</summary>" };
    const id = headers["x-claude-code-session-id"];
    if (!sessions.has(id)) {
      const [, turns, bytes] = /(\d+) turns of (\d+) bytes/.exec(JSON.stringify(body.messages));
      sessions.set(id, { turns: Number(turns), bytes, taken: 0 });
    }
    const session = sessions.get(id);
    if (session.taken === session.turns) return { text: "Done." };
    const command = `echo ${++session.taken} > turn; printf '%0${session.bytes}d' ${session.taken}`;
    const last = session.taken === session.turns ? "; cat /proc/$PPID/stat > stat" : "";
    return { calls: [{ name: "Bash", input: { command: command + last } }] };
  });
  console.log(url);
  process.stdin.resume().on("end", () => process.exit());
}

/** The SDK with solo mode's prompt and tools, and no gateway, sandbox or journal. */
async function bare() {
  const { query } = await import("@anthropic-ai/claude-agent-sdk");
  const tools = ["Bash", "Read", "Write", "Edit", "Glob", "Grep"];
  const options = {
    cwd: "app",
    tools,
    allowedTools: tools,
    permissionMode: "dontAsk",
    settingSources: [],
    systemPrompt: { type: "preset", preset: "claude_code" },
    env: { ...process.env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" },
  };
  for await (const _ of query({ prompt: `${flags.turns} turns of 10 bytes`, options }));
}

/** Seconds on the clock, and the CPU seconds and peak memory of Node's own process. */
async function measure(args, { cwd, env }, through = []) {
  const onExit = `import fs from "node:fs"; process.on("exit", () => fs.writeFileSync("usage", JSON.stringify(process.resourceUsage())))`;
  const began = performance.now();
  const [program, ...rest] = [...through, process.execPath, "--import", `data:text/javascript,${onExit}`, ...args];
  const child = spawn(program, rest, {
    cwd,
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const [log, [code]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  const wall = (performance.now() - began) / 1000;
  if (code !== 0) throw new Error(`${args.join(" ")} failed:\n${log.slice(-2000)}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(join(cwd, "usage"), "utf8"));
  return { wall, cpu: (userCPUTime + systemCPUTime) / 1e6, megabytes: (maxRSS * 1024) / 1e6 };
}

/** The CPU seconds of the agent and its commands. No parent outside a sandbox is told them, so its last turn asks. */
function agentCpu(stat) {
  if (!stat) return Number.NaN;
  const ticks = stat.split(") ")[1].split(" ").slice(11, 15);
  return ticks.reduce((sum, each) => sum + Number(each), 0) / 100;
}

/**
 * A deep home slows the SDK, and one under /tmp spares it a guard that it runs before each command. A user's is neither,
 * nor is a role's in the sandbox, so the bare SDK finds its own at /mnt.
 */
const withPlainHome = (home) =>
  process.platform === "linux"
    ? ["bwrap", "--dev-bind", "/", "/", "--bind", home, "/mnt", "--setenv", "HOME", "/mnt"]
    : [];

function print(name, figure, target, isMet) {
  const verdict = figure.includes("NaN") ? "needs Linux" : isMet ? "met" : "MISSED";
  if (verdict === "MISSED") process.exitCode = 1;
  console.log(`${name.padEnd(42)}${figure.padEnd(32)}at most ${target.padEnd(8)}${verdict}`);
}

/** Runs the two in turn, each first every other time, and prints their medians. */
async function compare(name, pairs, ours, theirs, target) {
  const results = [[], []];
  for (let pair = 0; pair < pairs; pair++) {
    for (const side of pair % 2 ? [1, 0] : [0, 1]) results[side].push(await [ours, theirs][side]());
  }
  for (const kind of ["wall", "cpu"]) {
    const [own, other] = results.map((all) => all.map((each) => each[kind]).sort((a, b) => a - b)[all.length >> 1]);
    const figure = `${own.toFixed(3)} s / ${other.toFixed(3)} s = ${(own / other).toFixed(2)}`;
    print(`${name}, ${kind === "cpu" ? "CPU" : "clock"}`, figure, `${target}`, own / other <= target);
  }
}

async function bench() {
  const [turns, long, pairs] = [flags.turns, flags.long, flags.pairs].map(Number);
  if (![turns - 1, long, pairs - 1].every((count) => Number.isInteger(count) && count >= 0)) {
    throw new Error("--turns and --pairs take a whole number from 1, and --long one from 0.");
  }
  const root = realpathSync(mkdtempSync(join(tmpdir(), "whetstone-bench-")));
  const server = spawn(process.execPath, [import.meta.filename, "--as", "model"], {
    env: {},
    stdio: ["pipe", "pipe", 2],
  });
  const url = String(await once(server.stdout, "data")).trim();

  async function run(count, args, through = () => []) {
    const folder = mkdtempSync(join(root, "run-"));
    const [home, cwd] = [join(folder, "home"), join(folder, "work")];
    for (const each of [home, join(cwd, "app")]) mkdirSync(each, { recursive: true });
    const env = {
      PATH: process.env.PATH,
      HOME: home,
      TMPDIR: folder,
      ANTHROPIC_API_KEY: "dummy",
      ANTHROPIC_BASE_URL: url,
    };
    const result = await measure(args, { cwd, env }, through(home));
    const taken = Number(readFileSync(join(cwd, "app/turn"), "utf8"));
    if (taken !== count) throw new Error(`${args.join(" ")} took ${taken} turns of ${count}.`);
    return { ...result, cpu: result.cpu + agentCpu(readFileSync(join(cwd, "app/stat"), "utf8")), cwd, env };
  }
  const solo = (count, bytes) => [
    BIN,
    "build",
    `${count} turns of ${bytes} bytes`,
    "--mode=solo",
    "--dir=app",
    "--budget=1000000",
  ];

  try {
    const ours = () => run(turns, solo(turns, 10));
    const theirs = () => run(turns, [import.meta.filename, "--as", "bare", "--turns", String(turns)], withPlainHome);
    await compare(`${turns} Bash turns / bare SDK`, pairs, ours, theirs, 1.25);
    if (long > 0) {
      // At this size a request grows to about 1.5 MB, and is compacted every 400 turns or so.
      const night = await run(long, solo(long, 3000));
      print(
        `Peak RSS of the harness, ${long} turns`,
        `${night.megabytes.toFixed(0)} MB`,
        "200 MB",
        night.megabytes < 200,
      );
      const [status, version] = ["status", "--version"].map((command) => () => measure([BIN, command], night));
      await compare("status on that run / --version", STATUS_PAIRS, status, version, 2);
    }
  } finally {
    server.stdin.end();
    rmSync(root, { recursive: true, force: true });
  }
}

await { bench, model, bare }[flags.as]();
