import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { CRASH, PROJECTS } from "../../../test/support/projects.ts";
import { createWorld, writeFiles } from "../../../test/support/world.ts";

test.for(Object.keys(PROJECTS))("a sweep finds the one crash in %s", async (name) => {
  const world = await createWorld();
  writeFiles(world.dir, PROJECTS[name]);
  const listing = () => readdirSync(world.dir, { recursive: true }).sort();
  const before = listing();
  const { exitCode, stdout, stderr } = await world.cli(["sweep", "app", "--json"]);
  const { findings, unverified } = JSON.parse(stdout);
  expect({ exitCode, findings, unverified }, stderr).toMatchObject({
    exitCode: 1,
    findings: [{ kind: "crash", target: expect.stringContaining("Break"), detail: expect.stringContaining(CRASH) }],
    unverified: [],
  });
  // It says what it chose, and its first guess held.
  expect(stderr).toContain(/^.*?(?= with| in)/.exec(name)[0]);
  expect(stderr).not.toContain("did not start");
  expect(listing()).toEqual(before);
});
