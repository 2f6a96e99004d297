// Runs every benchmark, also after one has missed a target.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

for (const name of ["qa.mjs", "night.mjs", "dashboard.mjs", "large.mjs", "parallel.mjs"]) {
  const { status } = spawnSync(process.execPath, [join(import.meta.dirname, name)], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
