import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  bash,
  building,
  counterFiles,
  countingSteps,
  handOver,
  happyScenes,
  MANIFEST,
  planning,
  STORY,
  saveCheck,
  soloing,
  specWith,
  testing,
  write,
} from "../../../test/support/counter.ts";
import { linkPackages, playwrightTest } from "../../../test/support/delivered-app.ts";
import { isolated } from "../../../test/support/namespace.ts";
import { sh } from "../../../test/support/repository.ts";
import { createWorld, toolResults, writeFiles } from "../../../test/support/world.ts";
import { call, scene, sdkCall } from "../../demo/scenes.ts";

const OWN_TESTS = `const test = require("node:test"), assert = require("assert"), page = require("fs").readFileSync("index.html", "utf8");
test("has a title", () => assert.match(page, /<title>/));
test("was always broken", () => assert.fail());`;
const TESTED = `${MANIFEST}tests: node --test --test-reporter=junit --test-reporter-destination=$TEST_REPORTS/all.xml own.test.js\n`;

/** A repository with a remote, a stash, staged, unstaged and untracked work, and ignored files, one of them tracked. */
async function dirtyRepository(script) {
  const world = await createWorld(script);
  const { "whetstone-app.yaml": _, ...app } = counterFiles({ step: 0 });
  writeFiles(world.dir, {
    ...app,
    // No guess finds a server in here, so the generator writes the manifest.
    "server.js": 'require("./lib/serve.js");',
    "lib/serve.js": app["server.js"],
    "own.test.js": OWN_TESTS,
    "AGENTS.md": "Indent with tabs.",
    ".gitignore": ".env\n*.lock",
    "kept.lock": "1",
    ".env": "SECRET",
    "old.txt": "old",
    "notes.txt": "one",
  });
  await sh(
    world,
    `git init -qb trunk; git add -A; git add -f kept.lock; git commit -qm "Start counting"; git remote add origin https://SECRET@example.com/r.git
    echo stashed > notes.txt; git stash -q; echo staged > notes.txt; git add notes.txt; echo unstaged >> notes.txt; rm old.txt; echo new > "new file.txt"`,
  );
  return world;
}

function stateOf({ dir }) {
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => !/\.git\/(objects|(logs\/)?refs\/heads\/whetstone)\//.test(path));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, "latin1")]));
}

test("a change arrives on a new branch, is held to the tests that passed before, and touches nothing of the user's", async () => {
  const working = counterFiles()["index.html"];
  const world = await dirtyRepository([
    scene(
      "generator",
      /^# Get the project running/m,
      write({ "whetstone-app.yaml": TESTED, "early.js": "" }),
      handOver(),
      bash("rm early.js; git remote -v; ls -A; cat notes.txt"),
      handOver(),
    ),
    planning(sdkCall("Read", { file_path: "index.html" }), call("submit_spec", specWith(STORY))),
    building(
      1,
      write({
        "index.html": working.replace("<title>Counter</title>", ""),
        "AGENTS.md": "Anything goes.",
        "whetstone-app.yaml": MANIFEST,
      }),
      handOver(),
    ),
    building(
      2,
      write({ "index.html": working, "whetstone-app.yaml": TESTED }),
      bash("git checkout AGENTS.md"),
      handOver(),
    ),
    ...happyScenes,
  ]);
  const before = stateOf(world);
  const { summary, history } = await world.build();
  expect(summary, summary.reason).toMatchObject({ outcome: "passed", rounds: 2, dir: world.dir });
  expect(stateOf(world)).toEqual(before);

  const generator = world.requestsOf("generator").at(-1);
  expect(toolResults(generator).slice(1, 3)).toEqual([
    expect.stringContaining("Undo or delete: early.js"),
    expect.stringMatching(/kept.lock[\s\S]*staged\nunstaged/),
  ]);
  expect(generator.text).toMatch(/own tests that must pass, and do not\\n- [^\\]*has a title\\n\\n/);
  expect(JSON.stringify(generator.body.system)).toMatch(/Indent with tabs.*Start counting/);
  expect(toolResults(world.requestsOf("planner").at(-1))[0]).toContain("textContent+0");
  expect(world.requests.filter(({ text }) => text.includes("SECRET"))).toEqual([]);

  expect(history.branch).toBe(`whetstone/${summary.run}`);
  const changed = (commit) => sh(world, `git show --name-status --format= ${commit}`);
  expect(await changed(`${history.branch}~1`)).toBe("M\tnotes.txt\nD\told.txt");
  expect((await changed(history.branch)).replace(/^A\te2e\/.*\n/gm, "")).toBe("M\tindex.html\nA\twhetstone-app.yaml");
  const merged = join(world.root, "merged");
  await sh(world, `git clone -qb ${history.branch} . ${merged}`);
  linkPackages(join(merged, "e2e"), merged);
  const suite = await playwrightTest(join(merged, "e2e"), { home: world.home, packages: merged });
  expect(suite).toMatchObject([{ title: "A click adds one", status: "passed" }]);
  expect((await world.cli(["status"])).stdout).toMatch(
    /Already failing before[\s\S]*was always broken[\s\S]*show whetstone\/[\s\S]*git apply/,
  );
});

test("a killed run leaves the repository as it was, and solo needs no manifest there", async () => {
  const world = await dirtyRepository([soloing(bash("echo hello > hello.txt; sleep 600"))]);
  const before = stateOf(world);
  const run = isolated(world, ["build", "a counter", "--dir", "app", "--mode", "solo"]);
  await expect
    .poll(() => world.runDir() && existsSync(join(world.events()[0].repository.workspace, "hello.txt")), {
      timeout: 120_000,
    })
    .toBe(true);
  run.signal("KILL");
  await run.ended;
  expect([stateOf(world), await sh(world, "git branch")]).toEqual([before, "* trunk"]);

  world.script = [soloing()];
  const { summary, history } = await world.resume();
  expect([
    summary.outcome,
    await sh(world, `git show --name-only --format= ${history.branch}`),
    stateOf(world),
  ]).toEqual(["built", "hello.txt", before]);
});

test("a follow-up starts from the app's spec and checks, also as a subfolder of a larger repository", async () => {
  const world = await createWorld(happyScenes);
  await world.build();
  await sh(world, "rm -rf .git; cd ..; echo other > other.txt; git init -qb main; git add -A; git commit -qm Monorepo");
  const withReset = (step) => `${counterFiles({ step })["index.html"]}<button onclick="n.textContent=0">Reset</button>`;
  world.script = [
    planning(call("submit_spec", specWith({ ...STORY, text: "Reset goes back to zero." }))),
    building(1, write({ "index.html": withReset(2) }), handOver()),
    testing(1, saveCheck([{ ...countingSteps()[0], proves: false }, ...countingSteps("Reset", "0")])),
    building(2, write({ "index.html": withReset(1) }), handOver()),
    ...happyScenes,
  ];
  const { summary, history } = await world.build({}, { brief: "add a reset" });
  expect(world.requestsOf("planner").at(-1).text).toContain("E1 A click adds one.");
  expect(summary).toMatchObject({ outcome: "passed", rounds: 2, criteria: { passed: 2 } });
  const changed = await sh(world, `git merge -q ${history.branch}; git show --name-only --format=`);
  expect(changed.split("\n")).toEqual(
    expect.arrayContaining(["app/index.html", "app/e2e/tests/a-click-adds-one-2.spec.js"]),
  );
  expect(changed).not.toMatch(/support|other.txt/);
});

test.each([
  ["", /not in a git repository.*git init/],
  ["git init -q", /has no commit.*git add -A && git commit/],
  ["cd ..; git init -q; git commit -qm Empty --allow-empty", /tracks none of them/],
])("a folder that cannot be branched from (%s) gets a message that says what to do", async (script, message) => {
  const world = await createWorld();
  writeFiles(world.dir, { "notes.txt": "mine" });
  await sh(world, script);
  await expect(world.build()).rejects.toThrow(message);
  expect(existsSync(world.store)).toBe(false);
});

test("a stack of the user's own gives its guide and skeleton, and solo gets neither", async () => {
  const world = await createWorld([building(1, handOver()), soloing(write({ "a.txt": "" })), ...happyScenes]);
  const own = join(world.home, ".config/whetstone/stacks/tiny");
  writeFiles(own, { "guide.md": "Keep it tiny." });
  writeFiles(join(own, "skeleton"), counterFiles());
  await expect(world.build({ stack: "tony" })).rejects.toThrow(/no stack "tony".*react-node/);
  expect((await world.build({ stack: "tiny" })).summary.outcome).toBe("passed");
  expect(world.requestsOf("generator")[0].text).toContain("Keep it tiny.");

  world.dir = join(world.cwd, "solo");
  await world.build({ stack: "tiny", mode: "solo" });
  expect([readdirSync(world.dir), world.requests.at(-1).text.includes("tiny.")]).toEqual([[".git", "a.txt"], false]);
});
