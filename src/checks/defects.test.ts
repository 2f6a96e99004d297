import { join } from "node:path";
import { expect, test } from "vitest";
import { sharedBrowser } from "../../test/support/browser.ts";
import { APPS, twinSource } from "../../test/support/browser-apps.ts";
import { readChecks } from "./files.ts";
import { replayAll } from "./replay.ts";

const shared = sharedBrowser();

test.concurrent.each([
  ["rectangle-fill", 3, "but saw #ffffff"],
  ["delete-entity", 4, "but saw #ff0000"],
  ["reorder-route", 2, "but saw 422"],
  ["game-input", 3, "but saw a move of 0 px"],
  ["timeline-clips", 3, "but saw a move of 0 px"],
  ["record-button", 8, "but saw silence"],
  ["wrong-note", 3, /but saw sound of level .* 46\d Hz/],
])("one check tells the broken %s from its fixed twin", async (name, step, message) => {
  const checks = (await readChecks([join(APPS, name, "check.yaml")])).checks.map(({ check }) => check);
  const replay = (twin, patienceMs) =>
    replayAll({ browser: shared.browser, source: twinSource(name, twin), checks, setups: {}, patienceMs });

  expect(await replay("fixed")).toEqual([{ status: "passed" }]);
  const [broken] = await replay("broken", name.match(/record|note/) ? 3000 : 300);
  expect(broken).toMatchObject({ status: "failed", problem: { cause: "expectation", step } });
  expect(broken.problem.message).toMatch(message);
});
