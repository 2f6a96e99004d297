import { accessSync, constants, existsSync, statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, extname, resolve } from "node:path";
import { messageOf, UsageError } from "../domain/util/errors.ts";

const FORMATS = ["html", "md", "xml"] as const;
export type Format = (typeof FORMATS)[number];

export function formatOf(file: string): Format {
  const format = FORMATS.find((each) => extname(file).toLowerCase() === `.${each}`);
  if (format) return format;
  throw new UsageError(`--out ${file} names no format. End it in .html, .md (Markdown) or .xml (JUnit).`);
}

/** Refuses, before any work and with nothing created, a report that could not be written at the end of it. */
export function requireReportFiles(files: readonly string[] = [], inputs: readonly string[] = []): void {
  for (const file of files) {
    formatOf(file);
    if (inputs.some((input) => resolve(input) === resolve(file)))
      throw new UsageError(`--out ${file} would overwrite what is being tested. Name another file.`);
    let nearest = resolve(file);
    while (!existsSync(nearest)) nearest = dirname(nearest);
    const [isItself, isFolder] = [nearest === resolve(file), statSync(nearest).isDirectory()];
    if (isItself && isFolder) throw new UsageError(`--out ${file} is a folder. Name a file.`);
    if (!isItself && !isFolder) throw new UsageError(`--out ${file} cannot be written: ${nearest} is not a folder.`);
    try {
      accessSync(nearest, constants.W_OK);
    } catch (error) {
      throw unwritable(file, error);
    }
  }
}

export interface WantedReports {
  out?: readonly string[];
  onWarning(text: string): void;
}

/** Writes each file, and says whether all were written. One that fails hides neither the rest nor the result. */
export async function writeReports(
  { out = [], onWarning }: WantedReports,
  write: (file: string) => Promise<void>,
): Promise<boolean> {
  const outcomes = await Promise.allSettled([...new Set(out)].map(write));
  const failures = outcomes.filter((outcome) => outcome.status === "rejected");
  for (const { reason } of failures) onWarning(messageOf(reason));
  return failures.length === 0;
}

export async function saveReport(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  } catch (error) {
    throw unwritable(file, error);
  }
}

function unwritable(file: string, error: unknown): UsageError {
  return new UsageError(`--out ${file} cannot be written: ${messageOf(error)}`);
}
