import { followJournal } from "../journal/follow.ts";
import { writeReportOnClose } from "../report/write-on-close.ts";
import * as control from "../run/store/control.ts";
import { type RunState, readRun } from "../run/store/state.ts";
import { findRun } from "../run/store/store.ts";
import { EXIT_CODES, type Flags, invocation } from "./flags.ts";
import { printRun } from "./output/last-screen.ts";
import { showProgress } from "./output/progress.ts";
import { printJson } from "./output/terminal.ts";

export async function follow(id: string | undefined, flags: Flags): Promise<void> {
  const runDir = await findRun(invocation(), id);
  const progress = await showProgress(process.stderr, "Ctrl-C stops watching, and the run goes on.");
  await followJournal(runDir, progress).finally(progress.close);
  const state = readRun(runDir);
  printRun(state, flags);
  process.exitCode = EXIT_CODES[state.summary.outcome];
}

export async function stop(id: string | undefined, flags: Flags): Promise<void> {
  printRun(await control.stop(await findRun(invocation(), id)), flags);
}

export async function steer(note: string, id: string | undefined, flags: Flags): Promise<void> {
  await confirm(await control.steer(await findRun(invocation(), id), note), "Noted.", flags);
}

export async function waive(criterion: string, reason: string, id: string | undefined, flags: Flags): Promise<void> {
  const state = await control.waive(await findRun(invocation(), id), criterion, reason);
  await confirm(state, `${criterion} is waived.`, flags);
}

export async function unwaive(criterion: string, id: string | undefined, flags: Flags): Promise<void> {
  await confirm(await control.unwaive(await findRun(invocation(), id), criterion), `${criterion} counts again.`, flags);
}

export async function restore(round: string, id: string | undefined, flags: Flags): Promise<void> {
  const { restore } = await import("../run/resume/restore.ts");
  const state = await restore(invocation(), await findRun(invocation(), id), round);
  await writeReportOnClose(state);
  printRun(state, flags);
  console.error(
    `\nWhat the workspace held is kept. To bring it back: whetstone restore ${state.replaced.slice(0, 10)} ${state.summary.run}`,
  );
}

async function confirm({ runDir, summary }: RunState, text: string, { json }: Flags): Promise<void> {
  if (summary.outcome !== "running") await writeReportOnClose({ runDir });
  if (json) printJson(summary);
  else
    console.log(summary.outcome === "running" ? text : `${text} It takes effect on: whetstone resume ${summary.run}`);
}
