import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { counterFiles, MANIFEST } from "../../test/support/counter.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";
import { openSandbox } from "../sandbox/sandbox.ts";
import { Checkpoints } from "../workspace/checkpoints.ts";
import { CleanCopies } from "./clean-copies.ts";

async function twoCheckpoints() {
  const { root, dir, env } = await createWorld();
  const checkpoints = await Checkpoints.open(which.sync("git"), join(root, "git"), dir);
  const saved = [];
  for (const label of ["First", "Second"]) {
    const manifest = `${MANIFEST}    install: echo >> ${join(root, "cache/installs")}\n`;
    writeFiles(dir, { ...counterFiles({ label }), "whetstone-app.yaml": manifest });
    saved.push(await checkpoints.save());
  }
  const sandbox = await openSandbox({ enabled: true, userEnvironment: env, secret: [] });
  const host = { sandbox, cache: join(root, "cache"), environment: {}, signal: new AbortController().signal };
  const scratch = join(root, "scratch");
  const installs = () => readFileSync(join(root, "cache/installs"), "utf8").length;
  return { copies: new CleanCopies(host, checkpoints, scratch, 2), saved, scratch, installs };
}

const pageOf = async (app) => (await fetch(app.url)).text();

test("callers who ask at once share one install, and keep the code of their own checkpoint", async () => {
  const { copies, saved, installs } = await twoCheckpoints();
  await Promise.all([1, 2, 3].map(() => copies.sourceOf(saved[0])));
  expect(installs()).toBe(1);
  const folders = await Promise.all([...saved, saved[0]].map((checkpoint) => copies.codeOf(checkpoint)));
  const labels = folders.map((folder) => /First|Second/.exec(readFileSync(join(folder, "index.html"), "utf8"))[0]);
  expect(labels).toEqual(["First", "Second", "First"]);
});

test("an install is freed only when nobody uses it, and comes back for whoever still holds its source", async () => {
  const { copies, saved, scratch, installs } = await twoCheckpoints();
  const source = await copies.sourceOf(saved[0]);
  const app = await source.launch();
  await copies.keepOnly([saved[1]]);
  expect(await pageOf(app)).toContain("First");
  await app.stop();

  await copies.keepOnly([saved[1]]);
  expect(existsSync(scratch) && readdirSync(scratch)).toEqual([]);
  const again = await source.launch();
  expect([await pageOf(again), installs()]).toEqual([expect.stringContaining("First"), 2]);
  await again.stop();
});
