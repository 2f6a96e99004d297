import { join } from "node:path";
import type { Repository } from "../../domain/qa/repository.ts";
import { newCriteriaOf } from "../../domain/spec/spec.ts";
import type { History } from "../../domain/state/history.ts";
import { oneLine } from "../../domain/util/text.ts";
import { checkpointsFolder } from "../../journal/run-folder.ts";
import { Checkpoints } from "../../workspace/checkpoints.ts";
import { copyRepository, type Survey } from "../../workspace/user-repository.ts";

/** Makes the run's own copy. It lies beside the runs and not in one, so that `prune` never deletes a workspace. */
export async function checkOut(git: string, survey: Survey, runDir: string, id: string): Promise<Repository> {
  const workspace = join(runDir, "../../workspaces", id);
  const pinned = await copyRepository(survey, workspace);
  const base = await (await Checkpoints.open(git, checkpointsFolder(runDir), workspace, { pinned })).save();
  const { files: _, ...facts } = survey;
  return { ...facts, workspace, base };
}

export function commitMessage({ start, ledger }: History): string {
  const wanted = ledger.spec ? newCriteriaOf(ledger.spec) : [];
  const subject = oneLine(ledger.spec?.overview ? ledger.spec.name : start.brief, 72);
  const body = [ledger.spec?.overview, wanted.map(({ text }) => `- ${text}`).join("\n"), `Whetstone-Run: ${start.id}`];
  return `${[subject, ...body].filter(Boolean).join("\n\n")}\n`;
}
