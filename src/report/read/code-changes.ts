import type { History } from "../../domain/state/history.ts";
import type { Details } from "../../domain/views/types.ts";
import { checkpointsFolder } from "../../journal/run-folder.ts";
import { requireGit } from "../../run/preflight/git.ts";
import { Checkpoints, NO_FILES } from "../../workspace/checkpoints.ts";

export async function checkpointsOf(runDir: string, env: NodeJS.ProcessEnv): Promise<Checkpoints> {
  return Checkpoints.existing(await requireGit({ env, cwd: runDir }), checkpointsFolder(runDir));
}

/** What each round changed. Any two rounds can be compared from this, and a large repository's other files stay out. */
export async function changesByRound(
  checkpoints: Checkpoints,
  { start, ledger }: History,
): Promise<Details["changes"]> {
  const changes: Details["changes"] = [];
  let previous = start.repository?.base ?? NO_FILES;
  for (const { number, checkpoint } of start.target ? [] : ledger.rounds) {
    if (!checkpoint) continue;
    changes.push({ round: number, files: await checkpoints.versions(previous, checkpoint) });
    previous = checkpoint;
  }
  return changes;
}
