import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../test/support/world.ts";
import { laySkeleton } from "./stacks.ts";

test("a stack that is installed read-only gives a workspace that the generator can write", async () => {
  const [stack, workspace] = [temporaryFolder(), temporaryFolder()];
  writeFiles(stack, { "base/skeleton/backend/main.py": "", "more/skeleton/backend/db.py": "" });
  execFileSync("chmod", ["-R", "a-w", stack]);
  try {
    await laySkeleton([join(stack, "base"), join(stack, "more")], workspace);
  } finally {
    execFileSync("chmod", ["-R", "u+w", stack]);
  }
  const writable = readdirSync(workspace, { recursive: true }).filter(
    (name) => statSync(join(workspace, name)).mode & 0o200,
  );
  expect(writable.sort()).toEqual(["backend", "backend/db.py", "backend/main.py"]);
});
