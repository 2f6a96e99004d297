import { UsageError } from "./errors.ts";

/** A user's bytes as text, with no byte-order mark and one kind of line end. `subject` names them in an error. */
export function decode(bytes: Uint8Array, subject: string): string {
  try {
    // UTF-16 with no mark is valid UTF-8, with a zero between its letters.
    if (!bytes.includes(0)) return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {}
  throw new UsageError(`${subject} is not UTF-8 text. Save it as UTF-8.`);
}
