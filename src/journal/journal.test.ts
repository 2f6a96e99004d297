import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { temporaryFolder } from "../../test/support/world.ts";
import { Settings } from "../domain/settings/settings.ts";
import { readRun } from "../run/store/state.ts";
import { systemClock } from "./clock.ts";
import { journalFile } from "./file.ts";
import { Journal } from "./journal.ts";
import { isLocked } from "./lock.ts";
import { readJournal } from "./read.ts";

const start = { id: "r", brief: "b", dir: "/app", cwd: "/", settings: Settings.parse({}) };
const note = (text) => ({ type: "noted", id: "n", text });

test("a step runs once, gives the same value live and resumed, and is not recorded when it throws", async () => {
  const folder = temporaryFolder();
  let runs = 0;
  const step = (journal) =>
    journal.step("a", z.unknown(), async () => ({ runs: ++runs, on: new Date(0), nothing: undefined }));
  const first = await Journal.open(folder, systemClock, start);
  await expect(first.step("a", z.null(), () => Promise.reject(new Error("no")))).rejects.toThrow("no");
  const live = await step(first);
  first.close();
  const second = await Journal.open(folder, systemClock);
  expect([live, await step(second)]).toStrictEqual(Array(2).fill({ runs: 1, on: "1970-01-01T00:00:00.000Z" }));
  second.close();
});

test("cut at any byte, a journal keeps exactly its whole lines and can be written on", async () => {
  const folder = temporaryFolder();
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "\u2028", "\ud800", "😀", "中", '"') });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.array(text, { minLength: 1, maxLength: 3 })), fc.nat(600), async (groups, lost) => {
      const journal = await Journal.open(folder, systemClock, start);
      const size = () => readFileSync(journalFile(folder)).length;
      const ends = [size()];
      for (const group of groups) {
        journal.append(...group.map(note));
        ends.push(size());
      }
      journal.close();
      const kept = Math.max(ends[0], size() - lost);
      writeFileSync(journalFile(folder), readFileSync(journalFile(folder)).subarray(0, kept));

      const resumed = await Journal.open(folder, systemClock);
      resumed.append(note("after"));
      resumed.close();
      const whole = groups.filter((_, index) => ends[index + 1] <= kept);
      expect(readJournal(folder).history.notes.map((each) => each.text)).toEqual([...whole.flat(), "after"]);
      expect(readJournal(folder).history).toEqual(resumed.history);
    }),
    { seed: 3, numRuns: 60 },
  );
});

test("there is one writer, and damage before the last line is named and left as it is", async () => {
  const folder = temporaryFolder();
  const journal = await Journal.open(folder, systemClock, start);
  await expect(Journal.open(folder, systemClock)).rejects.toThrow("already running");
  expect(isLocked(folder)).toBe(true);
  journal.close();

  appendFileSync(journalFile(folder), `{"type":"spent"\n${JSON.stringify({ ...note("x"), at: 1 })}\n`);
  const damaged = readFileSync(journalFile(folder), "utf8");
  await expect(Journal.open(folder, systemClock)).rejects.toThrow("journal.jsonl:2 is damaged");
  expect([isLocked(folder), readFileSync(journalFile(folder), "utf8")]).toEqual([false, damaged]);
});

test("a journal from a newer Whetstone is refused by its format", () => {
  const folder = temporaryFolder();
  writeFileSync(journalFile(folder), '{"type":"run-started","format":99}\n');
  expect(() => readJournal(folder)).toThrow(/format 99.*Upgrade/);
});

test("a run that was stored in format 1 opens whole", () => {
  const { summary, history } = readRun(join(import.meta.dirname, "../../test/stored/journal-only"));
  expect(summary).toMatchObject({ outcome: "passed", rounds: 2, criteria: { passed: 3, failed: 0, unverified: 0 } });
  expect([summary.spendUsd.toFixed(2), history.ledger.checks.size, history.ledger.findings.size]).toEqual([
    "0.68",
    3,
    1,
  ]);
});
