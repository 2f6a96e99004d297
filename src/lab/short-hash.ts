import { createHash } from "node:crypto";

/** A name that is the same for the same values, and gives none of them away. */
export function shortHash(...values: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(values)).digest("hex").slice(0, 12);
}
