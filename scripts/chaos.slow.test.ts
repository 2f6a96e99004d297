import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";

test("the demo ends with the same verdict and the same app, however it is killed", async () => {
  const { stdout } = await execa(process.execPath, [
    join(import.meta.dirname, "./chaos.mjs"),
    "--kills",
    "12",
    "--per-run",
    "4",
  ]);
  expect(stdout).toContain("12 kills survived");
});
