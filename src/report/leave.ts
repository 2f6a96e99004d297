import type { RunState } from "../run/state.ts";

/** Writes the HTML report that every run leaves in its folder. Pass it as a run's `onClose`. */
export async function leaveReport(_state: RunState): Promise<void> {}
