// What a long night costs the machine. Needs `npm run build`.
//   node bench/night.mjs [--turns 500] [--long 5000] [--pairs 7]      --long 0 leaves out the long run
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { BIN, compare, measure, print } from "./process.mjs";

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
