import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Makes the folder that holds this run's copies of the app, and removes it at the end. */
export default function makeScratch() {
  const folder = mkdtempSync(join(tmpdir(), "e2e-"));
  process.env.E2E_SCRATCH = folder;
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
