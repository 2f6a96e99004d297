import { expect, test } from "vitest";
import { createWorld } from "../../../test/support/world.ts";
import { Settings } from "../../domain/settings/settings.ts";
import { Journal } from "../../journal/journal.ts";
import { findPrunable } from "./prune.ts";
import { readRun } from "./state.ts";
import { createRunFolder } from "./store.ts";

test("a run with the user's marks is not safe to prune, since calibration needs them", async () => {
  const world = await createWorld();
  const mark = { about: "score", round: 1, dimension: "design", score: 3, reason: "Too kind." };
  const runs = [];
  for (const marks of [[], [{ type: "marked", mark }]]) {
    const { id, runDir } = createRunFolder(world);
    const start = { id, brief: "It counts.", dir: world.dir, cwd: world.cwd, target: { location: world.dir } };
    const journal = await Journal.open(runDir, world.clock, { ...start, settings: Settings.parse({ mode: "qa" }) });
    journal.append({ type: "run-ended", outcome: "passed", reason: "Done." }, ...marks);
    journal.close();
    runs.push(readRun(runDir));
  }
  expect((await findPrunable(world, runs)).map(({ loss }) => loss)).toEqual([
    undefined,
    expect.stringContaining("marks"),
  ]);
});
