import { join } from "node:path";
import { expect, test } from "vitest";
import {
  bash,
  building,
  counterFiles,
  fileBug,
  handOver,
  happyScenes,
  planning,
  STORY,
  score,
  scoring,
  screenshot,
  specWith,
  testing,
  write,
} from "../../../test/support/counter.ts";
import { createWorld, toolResults, writeFiles } from "../../../test/support/world.ts";
import { call } from "../../demo/scenes.ts";

test("the generator is shown the skeleton, can sweep, keeps its scratch files, and is told nothing twice", async () => {
  const crashing = `${counterFiles({ step: 2 })["index.html"]}<button onclick="missing()">Print</button>`;
  const world = await createWorld([
    planning(call("submit_spec", specWith(STORY, { ...STORY, text: "It wakes a pager." }))),
    building(1, write({ "index.html": crashing }), bash("echo remembered > ~/notes"), call("sweep"), handOver()),
    testing(1, fileBug(), screenshot, call("cannot_test", { criterion: "F1.2", reason: "No pager." })),
    scoring(1, screenshot, score(6, { missed: ["A second door"] })),
    building(2, bash("cat ~/notes"), call("run_checks"), handOver()),
    ...happyScenes,
  ]);
  const stack = join(world.root, "stack");
  const skeleton = Object.entries(counterFiles()).map(([name, text]) => [`skeleton/${name}`, text]);
  writeFiles(stack, { "guide.md": "One file.", ...Object.fromEntries(skeleton) });
  await world.build({ stack, rounds: 2, sweepSeconds: 20 });

  const requests = world.requestsOf("generator");
  expect(requests[0].text).toMatch(/The spec is a floor/);
  expect(requests[0].text).toMatch(/<file path=\\"server.js\\">.*createServer/);
  const { text } = requests.at(-1);
  expect(text.split("<file path=")).toHaveLength(4);
  expect(text).toMatch(/## Not verified\\n- F1\.2 It wakes a pager\. \(No pager\.\).*missed most\\n- A second door/);
  const [, , swept, , notes, checked] = toolResults(requests.at(-1));
  expect(swept).toMatch(/error, crash, .*Print/);
  expect(notes).toBe("remembered");
  expect(checked).toMatch(/C1 .* failed at step 2.*That step: /s);
  expect(checked).not.toContain("Add");
  expect(world.events("swept").filter(({ at }) => at < world.events("round-reviewed")[0].at)).toHaveLength(1);
});

test("a start that failed is not tried again by the browser until a file has changed", async () => {
  const broken = {
    "whetstone-app.yaml": `${counterFiles()["whetstone-app.yaml"]}    install: echo Unbuildable; exit 1`,
  };
  const world = await createWorld([
    building(
      1,
      write(broken),
      call("app", { action: "restart" }),
      screenshot,
      write(counterFiles()),
      screenshot,
      handOver(),
    ),
    ...happyScenes,
  ]);
  await world.build();
  const [, restarted, refused, , seen] = toolResults(world.requestsOf("generator").at(-1));
  expect(restarted).toContain("Unbuildable");
  expect(refused).toContain("no file has changed since");
  expect(seen).toContain("Screenshot");
});

test("a spec that is to stay small invites no addition, and is not extended", async () => {
  const world = await createWorld([
    planning(call("submit_spec", { ...specWith(STORY), keepSmall: true })),
    scoring(1, screenshot, score(8, { missed: ["A second door"] })),
    ...happyScenes,
  ]);
  expect((await world.build()).summary).toMatchObject({ outcome: "passed", rounds: 1 });
  const [{ text, body }] = world.requestsOf("generator");
  expect(text).toContain("kept small");
  expect(text).not.toContain("The spec is a floor");
  expect(body.tools.find(({ name }) => name.endsWith("hand_over")).input_schema.properties).not.toHaveProperty("added");
  expect(world.requests.some((request) => request.text.includes("# Extend the spec"))).toBe(false);
});
