import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sharedBrowser, startApp } from "../../../test/support/browser.ts";
import { steps } from "../../../test/support/browser-steps.ts";
import { deliver, playwrightTest } from "../../../test/support/delivered-app.ts";
import { APP, FAILING, PASSING, SETUPS } from "../../../test/support/every-step.ts";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { foldersIn, install } from "../../app/installation.ts";
import { readChecks } from "../../checks/files.ts";
import { replayAll } from "../../checks/replay.ts";
import { Check } from "../../domain/checks/check.ts";
import { Action, Expectation } from "../../domain/checks/steps.ts";
import { openSandbox } from "../../sandbox/sandbox.ts";

const shared = sharedBrowser();
const LONG = { timeout: 900_000 };

const contentsOf = (root) =>
  readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.includes("e2e"))
    .map(({ parentPath, name }) => [join(parentPath, name), readFileSync(join(parentPath, name), "utf8")]);

test("every kind of step agrees with replay, from fresh data, and the user's files are untouched", LONG, async () => {
  const kinds = new Set([...PASSING.flatMap((check) => check.steps), ...SETUPS["an item"]].map(kindOf));
  const known = [...Action.options, ...Expectation.options].map(({ shape }) =>
    kindOf({ do: shape.do?.value, expect: shape.expect?.value }),
  );
  expect([...kinds].sort()).toEqual(known.sort());

  const home = temporaryFolder();
  const root = join(home, "my app");
  writeFiles(root, { ...APP, ".data/app.db": "the user's own", "start.mjs": "// The app's own." });
  const checks = [...PASSING, FAILING];
  const folder = await deliver(root, checks, SETUPS);
  const before = contentsOf(root);

  const env = { DATABASE_URL: "postgres://real", DATA_DIR: join(root, ".data") };
  const results = await playwrightTest(folder, { home, env, flags: ["--workers=1"] });

  const clean = temporaryFolder();
  writeFiles(foldersIn(clean).code, APP);
  // The app borrows this project's SQLite, which a sandbox would hide.
  const sandbox = await openSandbox({ enabled: false, userEnvironment: { PATH: process.env.PATH }, secret: [] });
  const host = { sandbox, cache: join(clean, "cache"), environment: {}, signal: new AbortController().signal };
  const replayed = await replayAll({ ...shared, source: await install(host, clean, 2), checks, setups: SETUPS });

  const resultOf = (check) => results.find(({ title }) => title === check.title);
  expect(replayed.map(({ status, problem }) => problem?.message ?? status)).toEqual([
    ...PASSING.map(() => "passed"),
    "Expected JSON at inMemory: 1, but saw 0.",
  ]);
  expect(checks.map(resultOf).map(({ status, error }) => error?.message.replace("Error: ", "") ?? status)).toEqual(
    replayed.map(({ status, problem }) => problem?.message ?? status),
  );
  expect(resultOf(FAILING).error.snippet).toMatch(/>.*toHaveJSON/);
  expect(contentsOf(root)).toEqual(before);
  expect(readdirSync(home).filter((name) => name.startsWith("e2e-"))).toEqual([]);
  expect((await readChecks([join(folder, "checks")])).checks).toHaveLength(checks.length);
});

test("with BASE_URL, tests use that app, and skip what needs one of their own", LONG, async () => {
  const running = await startApp("<h1>Staging</h1>");
  onTestFinished(running.stop);
  const home = temporaryFolder();
  const root = join(home, "app");
  writeFiles(root, { "whetstone-app.yaml": "services: { web: { install: exit 1, start: exit 1 } }" });
  const heading = Check.parse({ title: "heading", steps: steps`expect: text, target: h1, equals: Staging` });
  const restarts = Check.parse({ title: "restarts", steps: steps`do: restart` });

  const results = await playwrightTest(await deliver(root, [heading, restarts]), {
    home,
    env: { BASE_URL: running.url },
  });

  expect(results.map(({ status }) => status)).toEqual(["passed", "skipped"]);
});

function kindOf(step) {
  return step.do ? `do ${step.do}` : `expect ${step.expect}`;
}
