import { resolve } from "node:path";
import { requireReportFiles, writeReports } from "../report/files.ts";
import { writeReport } from "../report/write.ts";
import { readRun } from "../run/store/state.ts";
import { findRun } from "../run/store/store.ts";
import { type Flags, invocation } from "./flags.ts";
import { plain, printJson, say } from "./output/terminal.ts";

/** The exit code says whether the files were written, whatever the run's outcome. */
export async function report(id: string | undefined, flags: Flags): Promise<void> {
  requireReportFiles(flags.out);
  const state = readRun(await findRun(invocation(), id));
  const files: string[] = [];
  const areAllWritten = await writeReports({ out: flags.out, onWarning: say }, async (file) => {
    await writeReport(state, file);
    files.push(resolve(file));
  });
  if (flags.json) printJson({ ...state.summary, files });
  else for (const file of files) console.log(plain(file));
  if (!areAllWritten) process.exitCode = 2;
}
