import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { filesUnder } from "../../workspace/files.ts";
import { copySource } from "./copy-source.ts";

test("a test's copy leaves out the dependency folders that QA's does, and links that lead out of the app", async () => {
  const [root, copy] = [temporaryFolder(), temporaryFolder()];
  const folders = ["node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];
  const dependencies = Object.fromEntries(folders.map((name) => [`api/${name}/file`, ""]));
  writeFiles(root, { ...dependencies, "env/pyvenv.cfg": "", "api/main.py": "", ".data/app.db": "" });
  symlinkSync("api/main.py", join(root, "inside"));
  symlinkSync("../elsewhere", join(root, "outside"));

  await copySource(root, copy, [join(root, ".data")]);

  expect(filesUnder(copy).sort()).toEqual(["api/main.py", "inside"]);
});
