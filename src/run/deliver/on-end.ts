import { execa } from "execa";
import type { RunState } from "../store/state.ts";

const LONGEST_MS = 5 * 60_000;

/** Runs the user's own command with the run's JSON on its standard input. Its failure changes no outcome. */
export async function runOnEnd({ history, summary }: RunState, env: NodeJS.ProcessEnv): Promise<void> {
  const { onEnd } = history.settings;
  if (!onEnd) return;
  const { failed, shortMessage } = await execa(onEnd, {
    shell: true,
    cwd: history.start.cwd,
    env,
    extendEnv: false,
    input: `${JSON.stringify(summary)}\n`,
    // Standard output is kept for the run's own JSON.
    stdout: 2,
    stderr: 2,
    timeout: LONGEST_MS,
    reject: false,
  });
  if (failed) process.stderr.write(`whetstone: the onEnd command failed: ${shortMessage}\n`);
}
