// Has a released Whetstone make a finished and a paused run, and keeps them as test fixtures with what it says of them.
// Usage: node scripts/store-runs.mjs BUILT_CHECKOUT OUT_FOLDER
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { release as kernelVersion, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { brotliCompressSync } from "node:zlib";
import { execa } from "execa";
import { runnerImport } from "vite";
import { serveModel } from "../dist/demo/model-server.js";
import { nextTurn } from "../dist/demo/scenes.js";

assert.equal(process.argv.length, 4, "Usage: node scripts/store-runs.mjs BUILT_CHECKOUT OUT_FOLDER");
const [release, out] = process.argv.slice(2).map((path) => resolve(path));
const support = await runnerImport(join(import.meta.dirname, "../test/support/stored-runs.ts"));
const { NEUTRAL_ROOT, relocate, twoRounds } = support.module;
const library = await import(pathToFileURL(join(release, "dist/index.js")));
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "stored-")));

async function store(name, { sweepSeconds, pausesAt }) {
  const root = join(scratch, name);
  const [home, cwd, runs] = ["home", "work", "store/runs"].map((part) => join(root, part));
  for (const folder of [home, cwd]) mkdirSync(folder, { recursive: true });
  const stop = new AbortController();
  const model = await serveModel((request) => {
    const turn = nextTurn(twoRounds, request);
    if (!pausesAt?.(JSON.stringify(request.body.messages), JSON.stringify(turn))) return turn;
    stop.abort();
  });
  const env = {
    PATH: "/usr/local/bin:/usr/bin:/bin",
    HOME: home,
    TZ: "UTC",
    WHETSTONE_HOME: join(root, "store"),
    ANTHROPIC_API_KEY: "dummy-key",
    ANTHROPIC_BASE_URL: model.url,
  };
  const settings = { stack: "none", sweepSeconds };
  const result = await library.build("a counter", { dir: "app", settings, env, cwd, signal: stop.signal });
  model.close();
  console.log(name, result);

  const cli = async (...args) =>
    (await execa(process.execPath, [join(release, "dist/cli/main.js"), ...args], { cwd, env, extendEnv: false }))
      .stdout;
  await cli("report", "--out", join(home, "junit.xml"), "--out", join(home, "report.md"));
  const said = {
    library: result,
    status: JSON.parse(await cli("status", "--json")),
    statusText: await cli("status"),
    list: JSON.parse(await cli("list", "--json")),
    junit: readFileSync(join(home, "junit.xml"), "utf8"),
    markdown: readFileSync(join(home, "report.md"), "utf8"),
  };
  writeFileSync(join(out, `${name}.json`), `${JSON.stringify(said, null, 2).replaceAll(root, NEUTRAL_ROOT)}\n`);

  // The report is made from the rest. Of the SDK's own files, a resume reads only the generator's conversation.
  const runDir = join(runs, result.run);
  const isKept = (path) => pausesAt && path.includes("homes/generator/.claude/projects/");
  rmSync(join(runDir, "report.html"));
  for (const entry of readdirSync(join(runDir, "homes"), { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (!entry.isDirectory() && !isKept(path)) rmSync(path);
  }
  relocate(root, root, NEUTRAL_ROOT);
  relocate(root, release, "/opt/whetstone");
  relocate(root, kernelVersion(), "6.1.0");
  rmSync(home, { recursive: true });
}

mkdirSync(out, { recursive: true });
await store("finished", { sweepSeconds: 20 });
// The generator has mended the bug, and has neither committed nor handed over.
await store("paused", {
  sweepSeconds: 0,
  pausesAt: (conversation, turn) => conversation.includes("# Round 2:") && turn.includes("git commit"),
});

// The runs share most of their git objects, and Brotli's window is wide enough to store those once.
const flags = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner"];
const tar = await execa("tar", ["-cf", "-", ...flags, "finished", "paused"], { cwd: scratch, encoding: "buffer" });
writeFileSync(join(out, "runs.tar.br"), brotliCompressSync(tar.stdout));
rmSync(scratch, { recursive: true });
