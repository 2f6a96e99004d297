import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../domain/qa/repository.ts";
import type { Settings } from "../../domain/settings/settings.ts";
import { newCriteriaOf } from "../../domain/spec/spec.ts";
import type { History } from "../../domain/state/history.ts";
import type { Mask } from "../../domain/util/secrets.ts";
import { oneLine } from "../../domain/util/text.ts";
import { checkpointsFolder } from "../../journal/run-folder.ts";
import { Checkpoints } from "../../workspace/checkpoints.ts";
import { copyRepository, type KnownSecrets } from "../../workspace/repository-copy.ts";
import { requireRepository, type Survey, type UserGit } from "../../workspace/user-repository.ts";
import { requireGit } from "../preflight/git.ts";
import type { Invocation } from "../store/store.ts";

/** Makes the run's own copy. It lies beside the runs and not in one, so that it can outlive the run's record. */
export async function checkOut(
  user: UserGit,
  survey: Survey,
  secrets: KnownSecrets,
  { runDir, id }: { runDir: string; id: string },
): Promise<Repository> {
  const workspace = join(runDir, "../../workspaces", id);
  const { files: pinned, ...copy } = await copyRepository(user, survey, secrets, workspace);
  const base = await (await Checkpoints.open(user.program, checkpointsFolder(runDir), workspace, { pinned })).save();
  const { root, prefix, focus, head, hadChecks } = survey;
  return { root, prefix, focus, head, hadChecks, ...copy, workspace, base };
}

export function secretsOf({ appEnv, login }: Settings, mask: Mask): KnownSecrets {
  return { mask: mask.forCode(), files: [appEnv, login].flatMap((file) => (file ? realpathSync(file) : [])) };
}

/** Throws a `UsageError` if the run changes a repository, and the change could not be delivered to it. */
export async function requireDestination(invocation: Invocation, { start }: History): Promise<void> {
  if (start.repository)
    await requireRepository({ program: await requireGit(invocation), env: invocation.env }, start.repository);
}

export function commitMessage({ start, ledger }: History): string {
  const wanted = ledger.spec ? newCriteriaOf(ledger.spec) : [];
  const subject = oneLine(ledger.spec?.overview ? ledger.spec.name : start.brief, 72);
  const body = [ledger.spec?.overview, wanted.map(({ text }) => `- ${text}`).join("\n"), `Whetstone-Run: ${start.id}`];
  return `${[subject, ...body].filter(Boolean).join("\n\n")}\n`;
}
