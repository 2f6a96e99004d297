import { existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../test/support/world.ts";
import { copyDependencies } from "./dependencies.ts";

test("dependencies are copied and not shared, a Python environment learns its new place, and no link is followed", async () => {
  const [from, to, elsewhere] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  writeFiles(from, {
    "web/node_modules/a/index.js": "a",
    "web/dist/built.js": "",
    "linked/node_modules/b.js": "",
    "env/pyvenv.cfg": "",
    "env/bin/pip": `#!${from}/env/bin/python`,
    "env/lib/python3.12/site-packages/app.pth": `${from}/src`,
  });
  writeFiles(to, { "web/package.json": "{}" });
  symlinkSync(elsewhere, join(to, "linked"));
  await copyDependencies(from, to, "/new place");

  const read = (name) => readFileSync(join(to, name), "utf8");
  expect(read("env/bin/pip")).toBe("#!/new place/env/bin/python");
  expect(read("env/lib/python3.12/site-packages/app.pth")).toBe("/new place/src");
  expect(statSync(join(to, "web/node_modules/a/index.js")).nlink).toBe(1);
  expect([join(to, "web/dist"), join(elsewhere, "node_modules")].filter(existsSync)).toEqual([]);
});
