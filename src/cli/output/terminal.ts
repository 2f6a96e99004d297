import picocolors from "picocolors";

import { plain } from "../../report/terminal-safe.ts";

export { duration } from "../../domain/util/text.ts";
export { plain };

export type Colors = ReturnType<typeof picocolors.createColors>;

export function colorsFor(stream: NodeJS.WriteStream): Colors {
  return picocolors.createColors(Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb");
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** A line of progress, which is no part of the result. */
export function say(line: string): void {
  process.stderr.write(`${plain(line)}\n`);
}

/** The lines of a table, with each column as wide as its widest cell. */
export function aligned(rows: string[][]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const padded = (cell: string, column: number): string => plain(cell).padEnd(widthOf(column));
  return rows.map((row) => row.map(padded).join("  ").trimEnd());
}
