import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "../../test/support/browser.ts";
import { changesIn, RECORDS_SITE } from "../../test/support/records-site.ts";
import { createWorld } from "../../test/support/world.ts";

test("a sweep of a URL changes nothing, visits what is harmless, and lists what it left in every format", async () => {
  const [world, app] = [await createWorld(), await startApp(RECORDS_SITE)];
  onTestFinished(app.stop);
  const files = ["a.html", "a.md", "a.xml"];
  const { stdout, exitCode } = await world.cli(["sweep", app.url, ...files.flatMap((file) => ["--out", file])]);

  expect(changesIn(app)).toEqual([]);
  expect(app.requests).toEqual(expect.arrayContaining(["GET /deleted", "GET /articles/how-to-remove-stains"]));
  expect(exitCode, stdout).toBe(0);
  for (const report of [stdout, ...files.map((file) => readFileSync(join(world.cwd, file), "utf8"))]) {
    for (const left of ["Delete", "trash icon", "Really?", "First", "Second", "Third", "Sign out", "Entfernen"]) {
      expect(report).toContain(left);
    }
    expect(report).toContain("--allow-writes");
  }
});
