import { appendFileSync, cpSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../test/support/examples.ts";
import { createWorld } from "../../../test/support/world.ts";
import { takeLock } from "../../journal/lock.ts";
import { listingOf } from "./listing.ts";

test("a run's journal is read for its line in a list only when it has changed, or the run is alive", async () => {
  const runDir = join((await createWorld()).store, "runs/one");
  cpSync(join(ROOT, "test/stored/journal-only"), runDir, { recursive: true });
  const journal = join(runDir, "journal.jsonl");
  const [start] = readFileSync(journal, "utf8").split("\n");
  writeFileSync(journal, `${start}\n`);
  const outcome = async () => (await listingOf(runDir)).summary.outcome;

  const unlock = await takeLock(runDir);
  expect(await outcome()).toBe("running");
  unlock();
  expect(await outcome()).toBe("paused");
  appendFileSync(journal, `${JSON.stringify({ type: "run-ended", at: 1, outcome: "failed", reason: "No." })}\n`);
  utimesSync(journal, 1, 1);
  expect(await outcome()).toBe("failed");

  writeFileSync(journal, "x".repeat(statSync(journal).size));
  utimesSync(journal, 1, 1);
  expect(await outcome()).toBe("failed");
});
