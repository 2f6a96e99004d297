import { randomUUID } from "node:crypto";
import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { REPORT_FILE } from "../domain/addresses.ts";
import { messageOf } from "../domain/errors.ts";
import type { RunState } from "../run/state.ts";

/** Writes the HTML report that every run leaves in its folder. Pass it as a run's `onClose`. It never throws. */
export async function leaveReport(state: RunState, env = process.env): Promise<void> {
  const file = join(state.runDir, REPORT_FILE);
  const draft = `${file}.${randomUUID()}`;
  try {
    const { htmlReport } = await import("./html.ts");
    await writeFile(draft, await htmlReport(state, env));
    await rename(draft, file);
  } catch (error) {
    // An earlier report would tell of an earlier outcome.
    await Promise.allSettled([rm(draft), rm(file)]);
    process.emitWarning(`The report of run ${state.summary.run} was not written: ${messageOf(error)}`);
  }
}
