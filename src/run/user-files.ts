import { readFileSync, statSync } from "node:fs";
import { messageOf, UsageError } from "../domain/errors.ts";

export const LARGEST_INPUT_BYTES = 1_000_000;

/** Reads a UTF-8 file that the user named. `what` says what it is for, such as "brief". */
export function readUserFile(path: string, what: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`The ${what} file ${path} does not exist. Check the path.`);
  if (stats.isDirectory()) throw new UsageError(`${path} is a folder. Name the ${what} file itself.`);
  if (stats.size > LARGEST_INPUT_BYTES) throw new UsageError(`The ${what} file ${path} is over the limit of 1 MB.`);
  try {
    return decode(readFileSync(path));
  } catch (error) {
    const advice = error instanceof TypeError ? "Save it as UTF-8 text." : "";
    throw new UsageError(`The ${what} file ${path} cannot be read: ${messageOf(error)}. ${advice}`.trim());
  }
}

function decode(bytes: Uint8Array): string {
  return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
}
