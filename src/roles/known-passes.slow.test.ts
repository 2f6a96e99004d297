import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  building,
  counterFiles,
  handOver,
  happyScenes,
  score,
  scoring,
  screenshot,
  write,
} from "../../test/support/counter.ts";
import { createWorld, toolResults } from "../../test/support/world.ts";
import { call } from "../demo/scenes.ts";

test("a check that passed for the generator is replayed on that code neither for it nor for QA", async () => {
  const runChecks = call("run_checks");
  const world = await createWorld([
    scoring(1, screenshot, score(5)),
    building(2, write({ ...counterFiles(), "notes.txt": "Better" }), runChecks, runChecks, handOver()),
    ...happyScenes,
  ]);
  expect((await world.build({ rounds: 2 })).summary).toMatchObject({ outcome: "passed", rounds: 2 });
  expect(
    toolResults(world.requestsOf("generator").at(-1))
      .join()
      .match(/1 of 1 passed/g),
  ).toHaveLength(2);
  // Each replay leaves a picture from before its action.
  expect(readdirSync(join(world.runDir(), "pictures")).filter((name) => name.includes("before"))).toHaveLength(2);
  expect(world.events("check-replayed").map(({ result }) => result.survived)).toEqual([["control"], ["control"]]);
});
