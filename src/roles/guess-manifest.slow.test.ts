import { expect, test } from "vitest";
import { building, counterFiles, handOver, happyScenes, write } from "../../test/support/counter.ts";
import { sh } from "../../test/support/repository.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";

test("a repository with no manifest gets one without a model, and its tests are told apart", async () => {
  const world = await createWorld([
    building(1, write({ "index.html": counterFiles()["index.html"] }), handOver()),
    ...happyScenes,
  ]);
  const { "whetstone-app.yaml": _, ...app } = counterFiles({ step: 0 });
  writeFiles(world.dir, {
    ...app,
    "package.json": JSON.stringify({ scripts: { start: "node server.js", test: "node --test own.test.js" } }),
    ".env.example": "GREETING=hello",
    "own.test.js": `const test = require("node:test"), assert = require("assert");
      test("has its settings", () => assert.equal(process.env.GREETING, "hello"));
      test("was always broken", () => assert.fail());`,
  });
  await sh(world, "git init -q; git add -A; git commit -qm Start");
  const { summary, history } = await world.build();
  expect(summary, summary.reason).toMatchObject({ outcome: "passed", rounds: 1 });
  expect(world.requests.filter(({ text }) => text.includes("Get the project running"))).toEqual([]);
  expect(history.warnings).toEqual([expect.stringContaining("trying a Node server with npm")]);
  expect(history.ledger.baseline.tests.passed).toEqual([expect.stringContaining("has its settings")]);
  expect(await sh(world, `git show ${history.branch}:whetstone-app.yaml`)).toContain("start: npm run start");
  expect(await sh(world, "git status --porcelain")).toBe("");
});
