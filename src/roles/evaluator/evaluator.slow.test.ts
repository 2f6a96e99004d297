import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { counterFiles, score, screenshot } from "../../../test/support/counter.ts";
import { createWorld, toolResults, writeFiles } from "../../../test/support/world.ts";
import { call, nextTurn } from "../../demo/scenes.ts";
import { phasesOf } from "../../domain/views/phases.ts";
import { readJournal } from "../../journal/read.ts";

const CRITERIA = 33;
const click = { do: "click", target: "role=button", proves: true };
const shows = (count) => ({ expect: "text", target: "#n", equals: String(count) });

/** Each evaluator names its own set-up "warm", files a finding of its own and one that all file, and proves the rest. */
function evaluatorOf(request) {
  const [broken, ...working] = [...JSON.stringify(request.body.messages).matchAll(/- (F1\.\d+)\b/g)]
    .map(([, id]) => id)
    .slice(0, 11);
  const clicks = Math.ceil(Number(broken.slice(3)) / 11);
  const finding = { observed: "Wrong.", cause: "Unknown." };
  return [
    call("save_setup", { name: "warm", steps: Array(clicks).fill({ do: "click", target: "role=button" }) }),
    call("file_finding", {
      ...finding,
      title: `Bug in ${broken}`,
      criterion: broken,
      check: { title: `Shows the bug in ${broken}`, steps: [click, shows(100 + clicks)], failsAt: 2 },
    }),
    call("file_finding", { ...finding, title: "The page is plain", whyNoCheck: "A matter of taste." }),
    call("save_checks", {
      checks: working.map((id) => ({
        criterion: id,
        title: id,
        steps: [click, shows(1), { expect: "absent", target: `text=${id}` }],
      })),
    }),
  ];
}

test("evaluators that work at once lose no check, finding or spend", async () => {
  const delays = fc.sample(fc.nat(400), { seed: 13, numRuns: 100 });
  const world = await createWorld(async (request) => {
    await sleep(delays[world.requests.length % delays.length]);
    const turns = JSON.stringify(request.body.messages).includes("test these criteria")
      ? evaluatorOf(request)
      : [screenshot, score()];
    return nextTurn([{ role: "evaluator", cue: /^# Round 1/m, turns }], request);
  });
  const criteria = Array.from({ length: CRITERIA }, (_, index) => `- Click ${index + 1} adds one.`).join("\n");
  writeFiles(world.cwd, {
    "site/index.html": counterFiles()["index.html"],
    "criteria.md": criteria,
    "settings.yaml": "instances: 3\nsweepSeconds: 0\n",
  });
  const { stdout } = await world.cli([
    "qa",
    "site",
    "--criteria",
    "criteria.md",
    "--config",
    "settings.yaml",
    "--json",
  ]);
  expect(JSON.parse(stdout).criteria).toMatchObject({ passed: CRITERIA - 3, failed: 3, unverified: 0 });

  const { history, events } = readJournal(world.runDir());
  const batches = events.filter(({ key = "" }) => /batch-\d$/.test(key)).map(({ type }) => type);
  expect(batches.slice(0, 3)).toEqual(Array(3).fill("step-started"));

  const place = (type, key) => events.findIndex((event) => event.type === type && event.key === `round-1/qa/${key}`);
  expect(place("step-started", "journeys")).toBeLessThan(place("step-finished", "batch-1"));
  expect(world.requests.some((request) => /Findings already open.*Bug in/s.test(toolResults(request).join()))).toBe(
    true,
  );

  const { checks, findings, amendments } = history.ledger;
  expect([checks.size, amendments]).toEqual([CRITERIA, []]);
  const filed = [...findings.values()].map(({ title, check }) => [title, checks.get(check)?.check.title]);
  expect(filed.sort()).toEqual([
    ...["F1.1", "F1.12", "F1.23"].map((id) => [`Bug in ${id}`, `Shows the bug in ${id}`]),
    ["The page is plain", undefined],
  ]);
  expect(world.events("setup-saved")).toHaveLength(1);
  const refused = world.requests.filter((request) => /Checks already use/.test(toolResults(request).at(-1) ?? ""));
  expect(refused).toHaveLength(2);

  const replies = (step) => world.events("spent").filter((event) => event.step === step).length;
  expect([1, 2, 3].map((batch) => replies(`round-1/qa/batch-${batch}`))).toEqual([5, 5, 5]);
  expect(phasesOf(history).reduce((sum, { usd }) => sum + usd, 0)).toBeCloseTo(history.spend.usd);
});
