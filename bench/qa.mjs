// What QA costs, beside Playwright MCP and `playwright test`. Needs `npm run build`, and npm to fetch the baselines.
//   node bench/qa.mjs [--checks 200] [--rounds 5] [--release REF|DIR] [--only flow|round|checks|failing|isolation]
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { findHeadlessChromium } from "../dist/browser/engine/chromium.js";
import { failingChecks } from "./qa/failing-checks.mjs";
import { firstRound } from "./qa/first-round.mjs";
import { isolation } from "./qa/isolation.mjs";
import { manyChecks } from "./qa/many-checks.mjs";
import { todoFlow } from "./qa/todo-flow.mjs";

const PARTS = {
  flow: todoFlow,
  round: firstRound,
  checks: manyChecks,
  failing: failingChecks,
  isolation,
};
const { values: flags } = parseArgs({
  options: {
    checks: { type: "string", default: "200" },
    rounds: { type: "string", default: "5" },
    release: { type: "string", default: "5f51b9d" },
    only: { type: "string" },
  },
});
const [checks, rounds] = [Number(flags.checks), Number(flags.rounds)];
if (!(checks >= 10 && checks % 10 === 0)) throw new Error("--checks takes a multiple of 10.");
if (!(Number.isInteger(rounds) && rounds >= 1)) throw new Error("--rounds takes a whole number from 1.");
if (flags.only && !Object.hasOwn(PARTS, flags.only)) throw new Error(`--only takes one of: ${Object.keys(PARTS)}.`);
const executablePath = await findHeadlessChromium();
if (!executablePath) throw new Error("No Chromium or Chrome is on PATH.");

const rows = {};
for (const part of flags.only ? [PARTS[flags.only]] : Object.values(PARTS)) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "whetstone-bench-")));
  try {
    for (const { work, holds, ...row } of await part({
      folder,
      executablePath,
      checks,
      rounds,
      release: flags.release,
    })) {
      rows[work] = { ...row, holds };
    }
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
console.table(rows);
console.log(`${availableParallelism()} cores, load average ${loadavg()[1].toFixed(1)}, Node ${process.versions.node}`);
process.exitCode = Object.values(rows).every(({ holds }) => holds) ? 0 : 1;
