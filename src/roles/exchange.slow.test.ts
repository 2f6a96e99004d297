import { join } from "node:path";
import { expect, test } from "vitest";
import {
  building,
  counterFiles,
  fileBug,
  handOver,
  happyScenes,
  score,
  scoring,
  screenshot,
  testing,
  write,
} from "../../test/support/counter.ts";
import { createWorld, filesHolding, toolResults, writeFiles } from "../../test/support/world.ts";
import { call } from "../demo/scenes.ts";

test("the evaluator can read the spec, and no account that the generator gave of its work", async () => {
  const world = await createWorld();
  const exchange = () => join(world.runDir(), "exchange");
  const script = () => [
    building(1, write(counterFiles({ step: 2 })), handOver({ summary: "TRUST-ME, it works." })),
    testing(1, fileBug()),
    scoring(
      1,
      call("source", { files: [join(exchange(), "spec.md")] }),
      call("source", { files: [join(exchange(), "round-1/handover.md")] }),
      call("source", { files: [exchange(), join(exchange(), "round-1")], find: ["TRUST"] }),
      screenshot,
      score(),
    ),
    ...happyScenes,
  ];
  const onOpen = () => {
    world.script = script();
    writeFiles(exchange(), { "handoffs/generator.md": "TRUST-ME", "feature-1/handoff.md": "TRUST-ME" });
  };
  await world.build({ rounds: 1 }, { onOpen });

  expect(filesHolding(exchange(), "TRUST-ME")).toContain(join(exchange(), "round-1/handover.md"));
  expect(toolResults(world.requestsOf("evaluator").at(-1)).slice(0, 2)).toEqual([
    expect.stringContaining("A click adds one."),
    expect.stringContaining("does not exist"),
  ]);
  expect(world.requestsOf("evaluator").filter(({ text }) => text.includes("TRUST-ME"))).toEqual([]);
});
