import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/support/world.ts";

test("a sweep with a baseline fails only on what is new, and never overwrites another kind of file", async () => {
  const world = await createWorld();
  const write = (file, text) => writeFileSync(join(world.cwd, file), text);
  const read = (file) => readFileSync(join(world.cwd, file), "utf8");
  const sweep = (...flags) => world.cli(["sweep", "site", "--baseline", ...flags]);
  const page = `<!doctype html><html lang="en"><title>Shop</title><button onclick="throw new Error('no cart at ' + location.origin + ' ' + Date.now())">Pay</button>`;
  mkdirSync(join(world.cwd, "site"));
  write("site/index.html", page);
  write("package.json", `{"name":"shop"}`);

  expect(await sweep("ci/known.json")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("--update-baseline"),
  });
  expect(await sweep("package.json", "--update-baseline")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("findings"),
  });
  expect(read("package.json")).toBe(`{"name":"shop"}`);

  expect((await sweep("ci/known.json", "--update-baseline")).exitCode).toBe(0);
  const baseline = read("ci/known.json");
  write("site/index.html", `${page}<button>Export</button>`);
  const { exitCode, stdout } = await sweep("ci/known.json", "--json", "--out", "junit.xml");
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    findings: [{ kind: "dead-control", target: `/: button "Export"` }],
    known: [{ kind: "crash" }],
    notSeen: [],
  });
  expect(read("junit.xml").match(/<failure/g)).toHaveLength(1);
  expect(read("ci/known.json")).toBe(baseline);
});
