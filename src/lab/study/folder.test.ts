import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { reserve } from "./budget.ts";
import { readRecord, writeRecord } from "./folder.ts";
import { builderSettings } from "./materials.ts";
import { openStudy } from "./open.ts";
import { cellsOf } from "./plan.ts";
import { runStudy } from "./run-study.ts";
import { readStudyFile } from "./study-file.ts";
import { findStudy, offerStudy } from "./temporal/shared-store.ts";

const STUDY =
  "budget: 100\nrepeats: 2\nbriefs: { counter: a counter }\nvariants: { one: { prompts: mine }, two: {} }\n";

function bench() {
  const cwd = temporaryFolder();
  const invocation = { cwd, env: { HOME: cwd, WHETSTONE_HOME: join(cwd, "store") } };
  writeFiles(cwd, { "mine/nudge.md": "As it began." });
  const hold = (text = STUDY, folder = "out") => {
    writeFiles(cwd, { "trial.yaml": text });
    return openStudy(invocation, join(cwd, folder), readStudyFile(join(cwd, "trial.yaml")));
  };
  const open = async (text, folder) => {
    const { study, close } = await hold(text, folder);
    close();
    return study;
  };
  return { cwd, invocation, hold, open };
}

const change = (dir, job, changes) => writeRecord(dir, job, { ...readRecord(dir, job), ...changes });
const ask = (dir, job, usd) => reserve(dir, job, usd, () => change(dir, job, { reservedUsd: usd }));

test("an edit that would mix results is refused by name, and more money or repeats are not", async () => {
  const { open } = bench();
  const { id } = await open();
  await expect(open(STUDY.replace("two: {}", "two: { rounds: 2 }"))).rejects.toThrow("for: variants.two.rounds.");
  await expect(open(STUDY.replace("a counter", "a clock"))).rejects.toThrow("for: briefs.counter.text.");
  await expect(open(`${STUDY}grader: { model: other }`)).rejects.toThrow("for: grader.model.");
  await expect(open(STUDY.replace("repeats: 2", "repeats: 1"))).rejects.toThrow("for: repeats.");
  const larger = await open(`${STUDY.replace("100", "200").replace("repeats: 2", "repeats: 3")}grader: { budget: 30 }`);
  expect(larger).toMatchObject({ id, plan: { budget: 200, repeats: 3 } });
});

test("a study keeps the prompts that it began with", async () => {
  const { cwd, open } = bench();
  await open();
  writeFiles(cwd, { "mine/nudge.md": "Edited since." });
  const { dir, plan } = await open();
  expect(readFileSync(join(builderSettings(dir, plan.variants[0]).prompts, "nudge.md"), "utf8")).toBe("As it began.\n");
});

test("a study takes no folder that is in use, and no cap that covers no cell", async () => {
  const { cwd, hold, open } = bench();
  await expect(open(STUDY, "mine")).rejects.toThrow("already holds files");
  await expect(open(STUDY.replace("100", "60"))).rejects.toThrow("$60.00 cannot cover one cell");
  const { close } = await hold();
  await expect(open()).rejects.toThrow("already running");
  close();
  renameSync(join(cwd, "out"), join(cwd, "moved"));
  await expect(open(STUDY, "moved")).rejects.toThrow(`only where it began: in ${join(cwd, "out")}`);
});

test("jobs that ask at once cannot share the same money, and a lost run's spend still counts", async () => {
  const { open } = bench();
  const { dir } = await open();
  change(dir, "lost", { runs: [{ purpose: "build", id: "gone", usd: 15, isVoid: true }] });
  const granted = await Promise.all([..."abcde"].map((job) => ask(dir, job, 30)));
  expect(granted.filter(Boolean)).toHaveLength(2);
  // Nothing holds those jobs now, as after a crash.
  await open();
  expect([await ask(dir, "f", 86), await ask(dir, "f", 85)]).toEqual([false, true]);
});

test("a worker finds a study only by its id, in the store where it began", async () => {
  const { cwd, invocation, open } = bench();
  const study = await open();
  offerStudy(study);
  expect(findStudy(invocation, study.id)).toBe(study.dir);
  expect(findStudy(invocation, "../../out")).toBeUndefined();
  expect(findStudy({ cwd, env: { WHETSTONE_HOME: "elsewhere" } }, study.id)).toBeUndefined();
});

test("the report of an unfinished study says so, counts no lost cell, and keeps text as text", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  const study = await bench().open(`title: "${markup}"\n${STUDY.replace("a counter", `"${markup}"`)}`);
  const [graded, lost] = cellsOf(study.plan).filter(({ variant }) => variant.name === "one");
  const build = { outcome: "failed", reachedCap: false, costUsd: 3, activeMs: 60_000, fallbackModels: [] };
  change(study.dir, graded.id, { build, grade: { standings: ["passed", "passed", "passed", "unverified"] } });
  change(study.dir, lost.id, { build, problem: markup });
  const results = await runStudy(study, async () => "faulted", new AbortController().signal);
  expect(results.outcome).toBe("paused");
  expect(results.variants).toMatchObject([{ graded: 1, quality: { mean: 0.75 } }, { graded: 0 }]);
  const report = readFileSync(join(study.dir, "report.html"), "utf8");
  expect(report).toContain("This study is not finished");
  expect(report).toContain("&lt;img src=x");
  expect(report).not.toMatch(/<img src=x|NaN|undefined/);
});
