import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  bash,
  building,
  counterFiles,
  countingSteps,
  fileBug,
  handOver,
  happyScenes,
  planning,
  STORY,
  saveCheck,
  specWith,
  testing,
  write,
} from "../../../test/support/counter.ts";
import { sh } from "../../../test/support/repository.ts";
import { unpackRun } from "../../../test/support/stored-runs.ts";
import { createWorld, filesHolding, writeFiles } from "../../../test/support/world.ts";
import { call } from "../../demo/scenes.ts";

const OWN_TEST = `import { expect, test } from "../support/index.js";

test("It starts at zero", async ({ page }) => {
  await page.goto("/");
  await expect(page.locator("p#n")).toHaveText("0", { timeout: 1000 });
});
`;
const FORGED = { "e2e/checks/C1.yaml": "title: Anything goes", "e2e/checks/C2.yaml": "", "e2e/spec.json": "{}" };
const withoutParagraph = (page) => page.replace("<p id=n>0</p>", "<div id=n>0</div>");
const OWN_TEST_BROKEN = /own tests that must pass, and do not\\n[^#]*It starts at zero/;

test("a follow-up on an app of 0.1.0 is held to its owner's tests, and leaves their files and secrets alone", async () => {
  const page = `${counterFiles()["index.html"]}<button onclick="n.textContent=0">Reset</button>`;
  const world = await createWorld([
    planning(call("submit_spec", { ...specWith({ ...STORY, text: "Reset goes back to zero." }), name: "Add a reset" })),
    building(1, write({ "index.html": withoutParagraph(page) }), bash("cat .env.test server.js"), handOver()),
    testing(1, saveCheck([{ ...countingSteps()[0], proves: false }, ...countingSteps("Reset", "0")])),
    building(2, write({ "index.html": page, ...FORGED }), bash("rm e2e/checks/heading.yaml"), handOver()),
    ...happyScenes,
  ]);
  unpackRun(world, "finished");
  writeFiles(world.cwd, { "app.env": "MAPS_KEY=PRIVATE4f9a2c7e1b8d" });
  writeFiles(world.dir, { "e2e/tests/mine.spec.js": OWN_TEST, ".env.test": "MAPS_KEY=PRIVATE4f9a2c7e1b8d" });
  await sh(
    world,
    `echo '// Mine' | tee -a start.mjs >> e2e/playwright.config.js; echo '# Our counter' > README.md
    git mv e2e/checks/C2.yaml e2e/checks/heading.yaml; git rm -q e2e/tests/C2.spec.js; git commit -qam Tidy
    echo '# Not committed' >> e2e/checks/C1.yaml
    git update-index --skip-worktree server.js; echo '// PRIVATE' >> server.js`,
  );

  const { summary, history, runDir } = await world.build({ appEnv: join(world.cwd, "app.env") }, { brief: "a reset" });
  expect(summary, summary.reason).toMatchObject({ outcome: "passed", rounds: 2, criteria: { passed: 3 } });
  expect(world.requestsOf("generator").at(-1).text).toMatch(OWN_TEST_BROKEN);
  expect(world.requests.filter(({ text }) => text.includes("PRIVATE"))).toEqual([]);
  expect([runDir, history.start.repository.workspace].flatMap((each) => filesHolding(each, "PRIVATE"))).toEqual([]);
  expect(await sh(world, `git log -p ${history.branch}`)).not.toContain("PRIVATE");
  expect(await sh(world, `git show --name-status --format= ${history.branch} -- . ':!e2e/support/latest'`)).toBe(
    "M\te2e/.generated\nA\te2e/checks/a-click-adds-one.yaml\nM\te2e/spec.json\nA\te2e/tests/a-click-adds-one.spec.js\nM\tindex.html",
  );

  const { stdout } = await world.cli(["status", summary.run]);
  expect(stdout).toMatch(/Private.*\n.*\.env\.test\n.*server\.js/);
  for (const label of ["Review", "Merge"])
    await sh(world, new RegExp(`^${label} +(.*)`, "m").exec(stdout)[1], world.cwd);
  const read = (file) => readFileSync(join(world.dir, file), "utf8");
  expect(["index.html", "e2e/checks/C1.yaml", "server.js"].map(read).join()).toMatch(/Reset.*Not committed.*PRIVATE/s);
  const { spec } = JSON.parse(read("e2e/spec.json"));
  expect([spec.name, spec.features.at(-1).criteria[0].text]).toEqual(["Counter", "Reset goes back to zero."]);
});

test("a resume keeps the user's git settings and their edits to delivered files, and runs their test", async () => {
  const plant = "git remote -v; git config core.fsmonitor 'touch planted'";
  const world = await createWorld([
    building(1, write(counterFiles({ step: 2 })), handOver()),
    testing(1, fileBug()),
    building(2, write({ "index.html": withoutParagraph(counterFiles()["index.html"]) }), bash(plant), handOver()),
    ...happyScenes,
  ]);
  await world.build({ rounds: 1 });
  writeFiles(world.dir, { "e2e/tests/mine.spec.js": OWN_TEST, "README.md": "# Our counter\n" });
  await sh(
    world,
    `git remote add origin https://me:PRIVATE@example.com/app.git; echo '// Mine' | tee -a start.mjs >> e2e/playwright.config.js
    mv e2e/checks/a-click-adds-one.yaml e2e/checks/adds.yaml; rm e2e/README.md`,
  );
  const theirs = () => sh(world, "cat README.md start.mjs e2e/playwright.config.js; ls e2e e2e/checks; git remote -v");
  const before = await theirs();

  const { overview } = await world.resume({ rounds: 2 });
  const failing = overview.sections.find(({ title }) => title === "Failing").items.map(({ text }) => text);
  expect(failing).toContainEqual(expect.stringContaining("It starts at zero"));
  expect(await theirs()).toBe(before);
  expect(world.requests.filter(({ text }) => text.includes("PRIVATE"))).toEqual([]);
  await sh(world, "rm -f planted; git status");
  expect(existsSync(join(world.dir, "planted"))).toBe(false);
});

test("a run whose repository was renamed in a pause is refused before any spend", async () => {
  const world = await createWorld(happyScenes);
  writeFiles(world.dir, counterFiles({ step: 0 }));
  await sh(world, "git init -q; git add -A; git commit -qm Start");
  await world.build({}, { signal: AbortSignal.abort() });
  await sh(world, "mv app renamed", world.cwd);
  const { exitCode, stderr } = await world.cli(["resume"]);
  expect([exitCode, stderr, world.requests]).toEqual([2, expect.stringContaining(`ln -s NEW_PATH ${world.dir}`), []]);
  expect(existsSync(world.dir)).toBe(false);
});
