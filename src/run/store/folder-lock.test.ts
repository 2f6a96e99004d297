import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { claimWorkspace } from "../input/workspace-folder.ts";

function claiming() {
  const cwd = temporaryFolder();
  const claim = (given, store = "/nowhere") => {
    const claimed = claimWorkspace({ cwd, env: { WHETSTONE_HOME: store } }, "a counter", given);
    onTestFinished(claimed.unlock);
    return claimed;
  };
  return { cwd, claim };
}

test.each(["apps/one", "apps/one/", "apps/two/../one", "link/one", "dangling", "apps/one/inner", "apps"])(
  "while a build holds apps/one, %s is refused, from any store, until it lets go",
  (other) => {
    const { cwd, claim } = claiming();
    mkdirSync(join(cwd, "apps"));
    symlinkSync("apps", join(cwd, "link"));
    symlinkSync("apps/one", join(cwd, "dangling"));
    const { unlock } = claim("apps/one");
    expect(() => claim(other, "/elsewhere")).toThrow("Another run is at work");
    expect(claim("apps-two").isNew).toBe(true);
    unlock();
    expect(claim(other).isNew).toBe(true);
  },
);

test("builds that name no folder each get their own, before either has made it", () => {
  const { cwd, claim } = claiming();
  expect([claim().dir, claim().dir]).toEqual([join(cwd, "counter"), join(cwd, "counter-2")]);
});

test("a folder is not changed while it is being built, but two changes to it may run at once", () => {
  const { cwd, claim } = claiming();
  const { unlock } = claim("app");
  writeFiles(cwd, { "app/index.html": "" });
  expect(() => claim("app")).toThrow("Another run is at work");
  unlock();
  expect([claim("app").isNew, claim("app").isNew]).toEqual([false, false]);
});
