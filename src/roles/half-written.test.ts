import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import which from "which";
import { temporaryFolder, writeFiles } from "../../test/support/world.ts";
import { Checkpoints } from "../workspace/checkpoints.ts";
import { clearHalfWritten } from "./half-written.ts";

test("the temporary file of an interrupted edit is cleared, and files with similar names stay", async () => {
  const workspace = temporaryFolder();
  const kept = { "notes.tmp": "", "page.tmp.2.html": "", "server.mjs": "" };
  writeFiles(workspace, { ...kept, "server.mjs.tmp.2.5b41fc9bf198": "half" });
  const checkpoints = await Checkpoints.open(which.sync("git"), temporaryFolder(), workspace);
  await clearHalfWritten({ checkpoints, dir: workspace });
  expect(readdirSync(workspace).sort()).toEqual(Object.keys(kept));
});
