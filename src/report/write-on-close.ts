import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { execaNode } from "execa";
import { messageOf } from "../domain/util/errors.ts";
import { oneLine } from "../domain/util/text.ts";
import { REPORT_FILE } from "../domain/views/routes.ts";

// From src/ and from dist/ alike.
const WRITER = new URL("../../dist/report/writer.js", import.meta.url);
const PATIENCE_MS = 5 * 60_000;

/**
 * Writes the HTML report that every run leaves in its folder. Pass it as a run's `onClose`. It never throws, and works
 * in a process of its own, so that not even a crash or a lack of memory there can change how the run ends.
 */
export async function writeReportOnClose({ runDir }: { runDir: string }, env = process.env): Promise<void> {
  const file = join(runDir, REPORT_FILE);
  const draft = `${file}.${randomUUID()}`;
  try {
    const options = { env, extendEnv: false, nodeOptions: [], ipc: false, timeout: PATIENCE_MS, reject: false };
    const { failed, stdout, shortMessage } = await execaNode(WRITER, [runDir, draft, file], options);
    if (failed) throw new Error(stdout || shortMessage);
  } catch (error) {
    // An earlier report would tell of an earlier outcome.
    await Promise.allSettled([rm(draft), rm(file)]);
    process.emitWarning(`${file} was not written: ${oneLine(messageOf(error), 300)}`);
  }
}
