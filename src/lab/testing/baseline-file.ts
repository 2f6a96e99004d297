import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { SweepFinding } from "../../domain/qa/sweep-finding.ts";
import { messageOf, UsageError } from "../../domain/util/errors.ts";
import { parseYaml } from "../../domain/util/yaml.ts";
import { readUserFile } from "../../run/input/user-files.ts";

/** What `sweep --json` prints has this shape too. */
const BaselineFile = z.object({ findings: z.array(SweepFinding) });

/** A file that is there must be a baseline even to be updated, or a slip of the hand would overwrite it. */
export function readBaseline(file: string, { mayBeMissing }: { mayBeMissing: boolean }): SweepFinding[] {
  if (existsSync(file)) {
    const text = readUserFile(file, "baseline");
    return text.trim() === "" ? [] : parseYaml(text, BaselineFile, file).findings;
  }
  if (mayBeMissing) return [];
  throw new UsageError(
    `The baseline file ${file} does not exist. Check the path, or create it with --update-baseline.`,
  );
}

export async function writeBaseline(file: string, findings: SweepFinding[]): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, `${JSON.stringify({ findings }, null, 2)}\n`);
  } catch (error) {
    throw new UsageError(`The baseline file ${file} cannot be written: ${messageOf(error)}`);
  }
}
