import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { soloing, write } from "../../test/support/counter.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";
import { Settings } from "../domain/settings/settings.ts";
import { startRun } from "../run/run.ts";
import { GIT_IDENTITY } from "../workspace/app-git.ts";

test("prune takes only what is safe to lose unless told otherwise, and clears the copies of repositories", async () => {
  const world = await createWorld();
  const solo = async (dir, ...turns) => {
    world.script = [soloing(...turns)];
    return (await startRun({ brief: "a counter", dir, settings: Settings.parse({ mode: "solo" }) }, world)).summary.run;
  };
  const page = write({ "index.html": "built" });
  const repository = join(world.cwd, "repository");
  const git = (script) =>
    execa("sh", ["-c", script], { cwd: repository, env: { ...world.env, ...GIT_IDENTITY }, extendEnv: false });
  writeFiles(repository, { "index.html": "before" });
  await git("git init -q && git add -A && git commit -qm first");

  const failed = await solo("empty");
  const built = await solo("app", page);
  const homeless = await solo("deleted", page);
  const edited = await solo("repository", page);
  const unmerged = await solo("repository", page);
  const merged = await solo("repository", page);
  rmSync(join(world.cwd, "deleted"), { recursive: true });
  await git(`git merge whetstone/${merged} && git branch -D whetstone/${merged} whetstone/${unmerged}`);
  writeFiles(join(world.store, "workspaces"), { [`${edited}/notes.txt`]: "mine", "stray/index.html": "" });

  const prune = async (args, input) => JSON.parse((await world.cli(["prune", "--json", ...args], { input })).stdout);
  expect((await prune([], "1 9\n")).error).toContain('"9" is not a number from 1 to 2');
  expect(await prune([], "2\n")).toEqual({
    deleted: [built],
    kept: [
      { run: unmerged, reason: expect.stringContaining("no branch of") },
      { run: edited, reason: expect.stringContaining("changed after the run") },
      { run: homeless, reason: expect.stringContaining("no longer in") },
      { run: failed, reason: "it can be resumed" },
      { run: "stray", reason: expect.stringContaining("its run is gone") },
    ],
  });
  expect((await prune(["--yes"])).deleted).toEqual([merged]);
  expect(readdirSync(join(world.store, "workspaces"))).toEqual([edited, unmerged, "stray"]);
  expect((await prune([failed, "nothing", "--yes"])).error).toContain('named "nothing"');
  expect((await prune([failed, "--yes"])).deleted).toEqual([failed]);
  expect((await prune(["--all", "--yes"])).deleted).toEqual([unmerged, edited, homeless, "stray"]);
  expect(["runs", "workspaces"].flatMap((name) => readdirSync(join(world.store, name)))).toEqual([]);
  expect(existsSync(join(world.cwd, "app/index.html"))).toBe(true);
});
