import { existsSync } from "node:fs";
import { join } from "node:path";

/** What was asked for, and the harness's own list of what changed. */
const FOR_EVERY_ROLE = ["brief.md", "assets", "spec.md", "coverage.md", "features.md", "changed-files.md"];

/**
 * The parts of the exchange that a role other than the generator can read. The rest holds the generator's handovers and
 * handoffs, or quotes them, and a judge must go by the app alone.
 */
export function sharedDocuments(exchangeDir: string): string[] {
  return FOR_EVERY_ROLE.map((name) => join(exchangeDir, name)).filter((path) => existsSync(path));
}
