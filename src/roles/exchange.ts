import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** The documents that roles hand each other. No role can write them. */
export interface Exchange {
  dir: string;
  /** Where `--review-plan` puts the spec for the user to edit. */
  planFile: string;
  /** Writes a document, and returns its path. */
  publish(name: string, markdown: string): string;
}

export function exchangeOf(runDir: string): Exchange {
  const dir = join(runDir, "exchange");
  return {
    dir,
    planFile: join(runDir, "spec.yaml"),
    publish(name, markdown) {
      const [file, text] = [join(dir, name), `${markdown}\n`];
      mkdirSync(dirname(file), { recursive: true });
      // Another conversation may be reading it.
      if (!existsSync(file) || readFileSync(file, "utf8") !== text) writeFileSync(file, text);
      return file;
    },
  };
}

/** What was asked for, and the harness's own list of what changed. */
const FOR_EVERY_ROLE = ["brief.md", "assets", "spec.md", "coverage.md", "features.md", "changed-files.md"];

/**
 * The parts of the exchange that a role other than the generator can read. The rest holds the generator's handovers and
 * handoffs, or quotes them, and a judge must go by the app alone.
 */
export function sharedDocuments(exchangeDir: string): string[] {
  return FOR_EVERY_ROLE.map((name) => join(exchangeDir, name)).filter((path) => existsSync(path));
}
