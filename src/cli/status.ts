import { lastOverview } from "../journal/overview-cache.ts";
import { findRun } from "../run/store/store.ts";
import { type Flags, invocation } from "./flags.ts";
import { printRun } from "./output/last-screen.ts";

export async function status(id: string | undefined, flags: Flags): Promise<void> {
  const runDir = await findRun(invocation(), id);
  const overview = lastOverview(runDir) ?? (await import("../run/store/state.ts")).readRun(runDir).overview;
  printRun({ runDir, overview }, flags);
}
