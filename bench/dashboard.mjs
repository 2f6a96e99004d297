// How quickly a long night's run opens, against the demo's, and what its report weighs. Needs `npm run build`.
//   node bench/dashboard.mjs [--pairs 9]
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { execaNode } from "execa";
import { chromium } from "playwright-core";
import { findChromium } from "../dist/browser/engine/chromium.js";
import { allowedEnvironment } from "../dist/sandbox/environment.js";
import { writeLongRun } from "./dashboard/long-run.mjs";

const BIN = join(import.meta.dirname, "../dist/cli/main.js");
const LONG = { events: 50_000, criteria: 200, pictures: 1000 };
const pairs = Number(parseArgs({ options: { pairs: { type: "string", default: "9" } } }).values.pairs);

const root = realpathSync(mkdtempSync(join(tmpdir(), "whetstone-bench-")));
const store = join(root, "store");
const env = { ...allowedEnvironment(process.env), HOME: root, WHETSTONE_HOME: store };
const whetstone = (...args) => execaNode(BIN, args, { cwd: root, env, extendEnv: false });
const browser = await chromium.launch({ executablePath: await findChromium(), args: ["--disable-gpu"], env });

function print(name, figure, target, isMet) {
  console.log(
    `${name.padEnd(46)}${figure.padEnd(28)}${target ? `at most ${target.padEnd(8)}${isMet ? "met" : "MISSED"}` : ""}`,
  );
  if (target && !isMet) process.exitCode = 1;
}

/** Until the overview has its table of cost, and the app's picture has been drawn. */
async function show(page, url) {
  await page.goto(url, { waitUntil: "commit" });
  await page.waitForFunction(
    () => document.querySelector("tfoot") && document.querySelector("figure img")?.naturalWidth,
  );
}

async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** A browser that has seen nothing, and has its window open. */
async function withPage(work) {
  const page = await browser.newPage();
  try {
    return await work(page);
  } finally {
    await page.close();
  }
}

/** Starts a server for each opening, so that the journal is read every time. */
const dashboard = (run) =>
  withPage(async (page) => {
    let server;
    let url;
    try {
      const starting = await timed(async () => {
        server = whetstone("ui", run);
        url = String(await once(server.stdout, "data")).trim();
      });
      const first = await timed(() => show(page, url));
      const again = await withPage((next) => timed(() => show(next, url)));
      return { "From the command to the overview": starting + first, "In a running dashboard": again };
    } finally {
      server.kill();
      await server;
    }
  });

const reportOf = (run) => join(root, `${run}.html`);
const report = (run) =>
  withPage(async (page) => ({ "Its report": await timed(() => show(page, pathToFileURL(reportOf(run)).href)) }));

/** Opens the two runs in turn, each first every other time, and prints their medians. */
async function compare(open, runs) {
  const results = [[], []];
  for (let pair = 0; pair < pairs; pair++) {
    for (const side of pair % 2 ? [1, 0] : [0, 1]) results[side].push(await open(runs[side]));
  }
  for (const name of Object.keys(results[0][0])) {
    const [long, demo] = results.map((all) => all.map((each) => each[name]).sort((a, b) => a - b)[all.length >> 1]);
    print(
      `${name}, long / demo`,
      `${long.toFixed(0)} / ${demo.toFixed(0)} ms = ${(long / demo).toFixed(2)}`,
      "2",
      long <= 2 * demo,
    );
  }
}

try {
  const demo = JSON.parse((await whetstone("demo", "--json")).stdout).run;
  const long = await writeLongRun(store, LONG);
  console.log(`The long run has ${long.events} events, ${LONG.criteria} criteria and ${LONG.pictures} pictures.`);
  await whetstone("report", demo, "--out", reportOf(demo));
  const writing = await timed(() => whetstone("report", long.id, "--out", reportOf(long.id)));
  await compare(dashboard, [long.id, demo]);
  await compare(report, [long.id, demo]);

  const [longSize, demoSize] = [long.id, demo].map((run) => statSync(reportOf(run)).size / 1e6);
  print(
    "The long run's report",
    `${longSize.toFixed(1)} MB, in ${(writing / 1000).toFixed(1)} s`,
    "20 MB",
    longSize < 20,
  );
  print("The demo's report", `${demoSize.toFixed(1)} MB`);
  await withPage(async (page) => {
    await show(page, pathToFileURL(reportOf(long.id)).href);
    console.log(await page.getByText(/^Written /).textContent());
  });
} finally {
  await browser.close();
  rmSync(root, { recursive: true, force: true });
}
