import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import which from "which";
import { sh } from "../../test/support/repository.ts";
import { createWorld, filesHolding } from "../../test/support/world.ts";
import { hideGitCredentials, resetGitSettings, saveGitSettings, saveGitSettingsSince } from "./git-settings.ts";

const hook = (name, mark) => `printf '#!/bin/sh\\ntouch ${mark}\\n' > .git/hooks/${name}; chmod +x .git/hooks/${name}`;
const USERS = `git remote add origin https://me:TOKEN@example.com/app.git; git config user.name Ana; ${hook("post-commit", "users")}`;
const PLANTED = `git config core.fsmonitor 'touch planted'; git config alias.st '!touch planted'; ${hook("pre-commit", "planted")}`;

async function repository() {
  const world = await createWorld();
  mkdirSync(world.dir);
  await sh(world, "git init -qb main; git commit -qm Start --allow-empty");
  const ranOnCommit = async () => {
    await sh(world, "git status; git commit -qm Next --allow-empty");
    return ["users", "planted"].filter((mark) => existsSync(join(world.dir, mark)));
  };
  return { world, saved: join(world.root, "saved"), ranOnCommit };
}

test.each([
  ["beside them", PLANTED],
  ["in their place", `${hook("post-commit", "planted")}; git remote set-url origin https://example.org/other.git`],
  ["in a file that theirs include", "git config --file .git/more core.fsmonitor 'touch planted'"],
  ["with no room to set it aside", `${PLANTED}; touch .git/set-aside; chmod a-w .git/hooks .git`],
])("the user's settings and hooks come back, and nothing that was planted %s", async (_, planted) => {
  const { world, saved, ranOnCommit } = await repository();
  await sh(world, `${USERS}; git config include.path more; echo scratch > .git/info/exclude`);
  await saveGitSettings(world.dir, saved);
  await hideGitCredentials(world.dir);
  expect(filesHolding(world.dir, "TOKEN")).toEqual([]);

  await sh(world, `git commit -qm Work --allow-empty; rm users; ${planted}`);
  await sh(world, `set +e\n${resetGitSettings(saved)}`);
  expect(await ranOnCommit()).toEqual(["users"]);
  expect(await sh(world, "git remote get-url origin; git check-ignore scratch; git log --format=%s")).toBe(
    "https://me:TOKEN@example.com/app.git\nscratch\nNext\nWork\nStart",
  );
});

test("after a crash, the remote and the hook that the user added are told from what was planted before", async () => {
  const { world, saved, ranOnCommit } = await repository();
  await sh(world, PLANTED);
  const crashedAt = Date.now() + 1;
  await sleep(30);
  await sh(world, USERS);
  await saveGitSettingsSince(which.sync("git"), world.dir, saved, crashedAt);
  await sh(world, `set +e\n${resetGitSettings(saved)}`);
  expect(await ranOnCommit()).toEqual(["users"]);
  expect(await sh(world, "git config --local --get-regexp 'remote|user|alias'")).toMatch(
    /^remote.origin.url .*TOKEN.*\nremote.origin.fetch .*\nuser.name Ana$/,
  );
});
