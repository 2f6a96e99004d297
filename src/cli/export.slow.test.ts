import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { counterFiles, countingSteps } from "../../test/support/counter.ts";
import { linkPackages, playwrightTest } from "../../test/support/delivered-app.ts";
import { ROOT } from "../../test/support/examples.ts";
import { hostServer } from "../../test/support/network.ts";
import { sh } from "../../test/support/repository.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";
import { testFile } from "../export/codegen/test-files.ts";

const json = JSON.stringify;
const outcomes = (results) =>
  results
    .map(({ title, status, error }) => `${title}: ${status}${status === "failed" ? ` ${error.message}` : ""}`)
    .sort();

test("a static site's checks become a suite that git counts as small, and a second export keeps the user's edit", async () => {
  const world = await createWorld();
  writeFiles(world.dir, {
    "index.html": counterFiles()["index.html"],
    "e2e/checks/setups.yaml": json({ "one click": [{ do: "click", target: "text=Add" }] }),
    "e2e/checks/list.yaml": json([
      { title: "A click adds one", steps: countingSteps() },
      { title: "A second click makes two", use: "one click", steps: countingSteps("Add", "2") },
    ]),
  });
  writeFiles(world.cwd, { "wrong.json": json({ title: "It adds ten", steps: countingSteps("Add", "10") }) });
  await sh(world, "git init -q; git add -A; git commit -qm Start");
  const exported = async (...checks) => {
    const { exitCode, stdout, stderr } = await world.cli(["export", "app", ...checks, "--json"]);
    return { exitCode, stderr, ...JSON.parse(stdout) };
  };

  const first = await exported("app/e2e/checks");
  expect(first).toMatchObject({ exitCode: 0, folder: "app/e2e", joined: false });
  expect(first.tests[0]).toBe("app/e2e/tests/a-click-adds-one.spec.js");
  const added = await sh(world, "git add -A; git diff --cached --shortstat");
  expect(Number(/(\d+) insertions/.exec(added)[1])).toBeLessThan(200);
  expect(await sh(world, "git check-attr linguist-generated e2e/support/runtime.js")).toMatch(/set$/);

  const edited = join(world.cwd, first.tests[0]);
  await sh(world, `echo '// Mine' >> ${edited}; sed -i 's/#n/p#n/' e2e/checks/list.yaml`);
  expect(await exported("app/e2e/checks", "wrong.json")).toMatchObject({ exitCode: 1, outdated: [first.tests[0]] });
  expect(readFileSync(edited, "utf8")).toContain("// Mine");
  const folder = join(world.dir, "e2e");
  expect(readdirSync(join(folder, "checks"))).toEqual(["it-adds-ten.yaml", "list.yaml", "setups.yaml"]);
  linkPackages(folder, folder);
  const known = (title, total) =>
    testFile({ check: { title, steps: countingSteps("Add", total) }, knownIssue: "B1 It is slow" }, new Map());
  writeFiles(folder, { "tests/open.spec.js": known("Open", "5"), "tests/fixed.spec.js": known("Fixed", "1") });
  const results = await playwrightTest(folder, { home: world.home });
  expect(results.filter(({ status, expectedStatus }) => status !== expectedStatus)).toMatchObject([
    { title: "It adds ten" },
  ]);
  expect(results.find(({ title }) => title === "Open").annotations).toMatchObject([
    { type: "fail", description: "Known issue: B1 It is slow" },
  ]);
  expect(outcomes(results)).toEqual([
    "A click adds one: passed",
    "A second click makes two: passed",
    "Fixed: passed",
    expect.stringMatching(/^It adds ten: failed .*Expected/),
    expect.stringMatching(/^Open: failed .*Expected/),
  ]);
});

test("the tests join a project's own Playwright, take turns on a fixed port, and see no ignored .env", async () => {
  const [world, fixed, staging] = [await createWorld(), await hostServer(), await hostServer()];
  await fixed.close();
  const own = {
    "package.json": json({ devDependencies: { "@playwright/test": "^1.60.0" } }),
    "playwright.config.ts": `export default { testDir: "./tests", workers: 3, timeout: 4000, use: { baseURL: process.env.BASE_URL } };`,
    "tests/theirs.spec.js": 'require("@playwright/test").test("Theirs", () => {});',
  };
  const server = counterFiles()["server.js"].replace("process.env.PORT", fixed.port);
  writeFiles(world.dir, {
    ...counterFiles(),
    ...own,
    "server.js": `if (require("fs").existsSync(".env") || process.env.GREETING !== "hello") process.exit(1);\n${server}`,
    ".gitignore": ".env\nnode_modules",
    ".env": "DATABASE_URL=real",
  });
  const restarting = [...countingSteps(), { do: "restart" }, { expect: "text", target: "#n", equals: "0" }];
  const query = [{ expect: "sql", query: "select 1 as one", equals: [{ one: 1 }] }];
  const checks = Object.entries({ One: countingSteps(), Two: restarting, Three: countingSteps(), Query: query });
  writeFiles(world.cwd, { "checks.json": json(checks.map(([title, steps]) => ({ title, steps }))) });

  const { exitCode, stdout, stderr } = await world.cli(["export", "app", "checks.json", "--out", "app/tests"]);

  expect(exitCode, stderr).toBe(0);
  expect(stdout).toContain("4 tests in app/tests/whetstone. The project's own Playwright runs them");
  for (const [name, text] of Object.entries(own)) expect(readFileSync(join(world.dir, name), "utf8")).toBe(text);
  expect(existsSync(join(world.dir, "tests/whetstone/playwright.config.js"))).toBe(false);
  writeFiles(world.dir, { "tests/whetstone/.env": "GREETING=hello" });
  mkdirSync(join(world.dir, "node_modules/@playwright"), { recursive: true });
  symlinkSync(join(ROOT, "node_modules/@playwright/test"), join(world.dir, "node_modules/@playwright/test"));
  const results = await playwrightTest(world.dir, {
    home: world.home,
    env: { BASE_URL: `http://127.0.0.1:${staging.port}` },
  });
  expect(outcomes(results)).toEqual([
    "One: passed",
    "Query: skipped",
    "Theirs: passed",
    "Three: passed",
    "Two: passed",
  ]);
  expect([staging.visits, readdirSync(world.home).filter((name) => name.startsWith("e2e-"))]).toEqual([[], []]);
});
