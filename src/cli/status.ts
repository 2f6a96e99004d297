import { lastOverview } from "../journal/last-overview.ts";
import { findRun } from "../run/store.ts";
import { type Flags, invocation } from "./flags.ts";
import { printRun } from "./screen.ts";

export async function status(id: string | undefined, flags: Flags): Promise<void> {
  const runDir = await findRun(invocation(), id);
  const overview = lastOverview(runDir) ?? (await import("../run/state.ts")).readRun(runDir).overview;
  printRun({ runDir, overview }, flags);
}
