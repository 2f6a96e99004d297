import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { sh } from "../../test/support/repository.ts";
import { createWorld, filesHolding, writeFiles } from "../../test/support/world.ts";
import { Mask } from "../domain/util/secrets.ts";
import { mergeCommand } from "../domain/views/merge-command.ts";
import { checkpointsFolder } from "../journal/run-folder.ts";
import { checkOut } from "../run/deliver/repository.ts";
import { Checkpoints } from "./checkpoints.ts";
import { deliverBranch, requireRepository, surveyRepository } from "./user-repository.ts";

const KEY = "LEAK4f9a2c7e1b8d";
const LINES = "one\ntwo\nthree\n";

/** A repository in which the user has done `script`, and the run's copy of it. */
async function copied(script, subfolder = "") {
  const world = await createWorld();
  const dir = join(world.dir, subfolder);
  const tracked = { "app.js": LINES, "config.js": "shared\n", "local [1].json": "{}\n", "AGENTS.md": "Use tabs." };
  writeFiles(dir, { ...tracked, "whetstone-app.yaml": "" });
  await sh(world, "git init -qb main; git add -A; git commit -qm Start");
  await sh(world, script, dir);
  const user = { program: which.sync("git"), env: world.env };
  const runDir = join(world.store, "runs/one");
  const secrets = { mask: new Mask({ MAPS_KEY: KEY }), files: [join(dir, "my settings")] };
  const repository = await checkOut(user, await surveyRepository(user, dir), secrets, { runDir, id: "one" });
  async function deliver(change) {
    await sh(world, change, repository.workspace);
    const checkpoints = await Checkpoints.open(user.program, checkpointsFolder(runDir), repository.workspace);
    const checkpoint = await checkpoints.save();
    const scratch = join(runDir, "scratch");
    return deliverBranch(user, { repository, checkpoints, checkpoint, branch: "whetstone/one", message: "x", scratch });
  }
  return { world, user, repository, deliver, read: (file) => readFileSync(join(dir, file), "utf8") };
}

test.each(["", "apps/web"])("private local contents reach neither the copy nor the branch (in /%s)", async (folder) => {
  const { world, repository, deliver, read } = await copied(
    `echo "A=LEAK" > .env.test; echo "key: ${KEY}" > notes.md; echo "THEME=LEAK" > "my settings"; echo LEAK > dev.sqlite
    mkdir ops; printf -- '-----BEGIN RSA PRIVATE KEY-----\\nLEAK' > ops/deploy; echo '"${KEY}"' > staged.js; git add staged.js
    git update-index --skip-worktree "local [1].json"; echo LEAK > "local [1].json"
    git update-index --assume-unchanged AGENTS.md app.js; echo LEAK > AGENTS.md
    echo "key = '${KEY}'" >> config.js; echo draft > draft.js; echo "A=" > .env.example`,
    folder,
  );
  expect(repository.withheld.toSorted()).toEqual([
    ...[".env.test", "AGENTS.md", "config.js", "dev.sqlite", "local [1].json"],
    ...["my settings", "notes.md", "ops/deploy", "staged.js"],
  ]);
  expect(filesHolding(world.store, "LEAK")).toEqual([]);
  expect(repository.conventions).toContain("Use tabs.");
  const copy = await sh(world, "cat config.js local* draft.js .env.example", repository.workspace);
  expect(copy).toBe("shared\n{}\ndraft\nA=");

  const delivered = await deliver('echo four >> app.js; echo "A=1" > .env.test; echo "[]" > "local [1].json"');
  expect(await sh(world, `git log -p ${delivered.branch}`)).not.toMatch(/LEAK|draft/);
  await sh(world, mergeCommand(delivered));
  expect(["app.js", ".env.test", "local [1].json"].map(read)).toEqual([`${LINES}four\n`, "A=LEAK\n", "LEAK\n"]);
});

test("what the user's own running of the app left reaches no copy, ignored or not", async () => {
  const { world, repository } = await copied(
    `mkdir -p .data api/.data api/uploads; for file in .data/a api/.data/a api/uploads/scan.pdf shop.duckdb; do echo LEAK > $file; done
    echo code > api/uploads/resize.js`,
  );
  expect([filesHolding(world.store, "LEAK"), repository.untracked]).toEqual([[], ["api/uploads/resize.js"]]);
});

const CHANGE = "echo ours >> app.js; printf '\\0\\1' > logo.bin; rm config.js; [ ! -f new.js ] || echo ours >> new.js";

test.each([
  ["nothing", "true", "true"],
  ["a file that git does not track", "echo mine > other.js", "true"],
  ["edits to the same lines", "echo mine >> app.js", "true"],
  ["staged work", "echo mine >> app.js; git add app.js; git mv AGENTS.md RULES.md", "true"],
  ["a new file that the change edits", "echo mine > new.js", "true"],
  ["work that they then committed", "echo mine >> app.js; echo mine > new.js", "git add -A; git commit -qm Mine"],
  ["unusual settings", "echo mine >> app.js; git config diff.noprefix true; git config color.ui always", "true"],
])("the printed command takes the change where the user had %s", async (_, before, after) => {
  const { world, repository, deliver } = await copied(before);
  const delivered = await deliver(CHANGE);
  await sh(world, `${after}; ${mergeCommand(delivered)}`);
  await sh(world, `diff -r -x .git . ${repository.workspace}`);
  expect(await sh(world, "git stash list; git branch --no-color --show-current")).toBe("main");
});

test("an edit to a file with private contents is taken where it fits beside them", async () => {
  const { world, deliver, read } = await copied(
    "seq 1 20 > config.js; git commit -qam More; git update-index --skip-worktree config.js; echo LEAK >> config.js",
  );
  await sh(world, mergeCommand(await deliver("{ echo first; seq 2 20; } > config.js")));
  expect(read("config.js")).toMatch(/^first\n2\n[\s\S]*20\nLEAK\n$/);
});

test("a repository that was moved or replaced is refused, and the printed remedy works", async () => {
  const { world, user, repository, deliver } = await copied("true");
  await sh(world, "mv app renamed", world.cwd);
  const { message } = await requireRepository(user, repository).catch((error) => error);
  expect(message).toContain(`no longer at ${world.dir}`);
  await expect(deliver("echo four >> app.js")).rejects.toThrow(message);

  await sh(world, "git init -q app", world.cwd);
  await expect(requireRepository(user, repository)).rejects.toThrow("git finds no commit");
  await sh(
    world,
    `rm -rf app; ${message.split("\n").at(-1).replace("NEW_PATH", join(world.cwd, "renamed"))}`,
    world.cwd,
  );
  expect(await deliver("true")).toMatchObject({ branch: "whetstone/one" });
});
