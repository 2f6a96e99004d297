import { expect, test } from "vitest";
import { emptyLedger } from "../domain/state/ledger.ts";
import { knownPasses } from "./known-passes.ts";

const stored = { id: "C1", check: { title: "Adds", use: "in", steps: [{ do: "reload" }] } };
const [passed, failed, flaky] = ["passed", "failed", "flaky"].map((status) => ({ status }));

test("a pass is known only for the same checkpoint, steps and set-up", () => {
  const ledger = emptyLedger();
  const passes = knownPasses(ledger);
  passes.note("old", stored, failed);
  passes.note("new", stored, passed);
  expect([passes.on("old", stored), passes.on("new", stored)]).toEqual([undefined, passed]);
  expect(passes.on("new", { ...stored, check: { ...stored.check, steps: [] } })).toBeUndefined();
  ledger.setups.in = [{ do: "back" }];
  expect(passes.on("new", stored)).toBeUndefined();
});

test.each([
  ["failed on the same checkpoint", "new", failed],
  ["was flaky on another", "old", flaky],
])("asking again gains nothing for a check that %s", (_, checkpoint, result) => {
  const passes = knownPasses(emptyLedger());
  passes.note(checkpoint, stored, result);
  passes.note("new", stored, passed);
  expect(passes.on("new", stored)).toBeUndefined();
});
