import { messageOf } from "../../domain/util/errors.ts";
import type { Flags } from "../flags.ts";
import { plain } from "./terminal.ts";

/** Writes each `--out` file, and says whether all were written. One that fails hides neither the rest nor the result. */
export async function writeReports({ out = [] }: Flags, write: (file: string) => Promise<void>): Promise<boolean> {
  const outcomes = await Promise.allSettled([...new Set(out)].map(write));
  const failures = outcomes.filter((outcome) => outcome.status === "rejected");
  for (const { reason } of failures) console.error(`whetstone: ${plain(messageOf(reason))}`);
  return failures.length === 0;
}
