import { readFileSync, statSync } from "node:fs";
import { decode } from "../../domain/util/decode.ts";
import { messageOf, UsageError } from "../../domain/util/errors.ts";

export const LARGEST_INPUT_BYTES = 1_000_000;

/** Reads a UTF-8 file that the user named. `what` says what it is for, such as "brief". */
export function readUserFile(path: string, what: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`The ${what} file ${path} does not exist. Check the path.`);
  if (stats.isDirectory()) throw new UsageError(`${path} is a folder. Name the ${what} file itself.`);
  if (stats.size > LARGEST_INPUT_BYTES) throw new UsageError(`The ${what} file ${path} is over the limit of 1 MB.`);
  try {
    return decode(readFileSync(path), `The ${what} file ${path}`);
  } catch (error) {
    throw error instanceof UsageError ? error : new UsageError(`The ${what} file cannot be read: ${messageOf(error)}`);
  }
}

export async function readUserInput(input: AsyncIterable<Buffer>, what: string): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of input) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > LARGEST_INPUT_BYTES) throw new UsageError(`The ${what} is over the limit of 1 MB.`);
  }
  return decode(bytes, `The ${what}`);
}
