import type { RunState } from "../run/state.ts";
import type { Digest } from "./digest.ts";
import { digestPage } from "./digest-page.ts";
import { formatOf, saveReport } from "./files.ts";
import { junitReport } from "./junit.ts";
import { markdownReport } from "./markdown.ts";
import { runDigest } from "./run-digest.ts";

const WRITERS = { html: digestPage, md: markdownReport, xml: junitReport };

/** Writes a run's report in the format that the file's extension names, and makes its folder if need be. */
export async function writeReport(state: RunState, file: string): Promise<void> {
  await writeDigest(runDigest(state), file);
}

export async function writeDigest(digest: Digest, file: string): Promise<void> {
  await saveReport(file, await WRITERS[formatOf(file)](digest));
}
