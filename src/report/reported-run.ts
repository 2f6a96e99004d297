import type { RunOptions } from "../run/run.ts";
import { type RunState, readRun } from "../run/store/state.ts";
import { findRun } from "../run/store/store.ts";
import { type WantedReports, writeReports } from "./files.ts";
import { writeReportOnClose } from "./write-on-close.ts";

/** Sees a run to its end or its pause, and writes its own report and those that were asked for. */
export async function reportedRun(
  run: (options: RunOptions) => Promise<RunState>,
  options: RunOptions,
  wanted: WantedReports,
): Promise<{ state: RunState; areReportsWritten: boolean }> {
  let id: string | undefined;
  let areReportsWritten = true;
  const onClose = async (state: RunState): Promise<void> => {
    await writeReportOnClose(state, options.env);
    areReportsWritten = await writeReports(wanted, async (file) =>
      (await import("./write.ts")).writeReport(state, file, options.env),
    );
  };
  const onOpen: RunOptions["onOpen"] = (history) => {
    id = history.start.id;
    options.onOpen?.(history);
  };
  const state = await run({ ...options, onOpen, onClose }).catch(async (error: unknown) => {
    // An app that does not start is a result too, and an older report must not stand for it.
    if (id && wanted.out) await onClose(readRun(await findRun(options, id)));
    throw error;
  });
  return { state, areReportsWritten };
}
