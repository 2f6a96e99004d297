import { join } from "node:path";
import { AppFailure } from "../domain/errors.ts";
import type { Workshop } from "../roles/workshop.ts";
import { completeReadme, writeLauncher } from "../workspace/delivery.ts";
import { inOwnGit } from "../workspace/own-git.ts";
import { readManifest } from "../workspace/services.ts";

const COMMIT = 'git add -A && git commit -q --no-verify -m "Deliver the app with its launcher and checks"';

/** Leaves the workspace ready to start without Whetstone. With no valid manifest there is nothing to add. */
export async function deliver({ workspace, journal, host, homesDir }: Workshop): Promise<void> {
  const { ledger, start } = journal.history;
  const manifest = await readManifest(workspace).catch((error: unknown) => {
    if (!(error instanceof AppFailure)) throw error;
  });
  if (!manifest) return;
  const command = `node ${await writeLauncher(workspace, manifest)}`;
  const heading = ledger.spec ? `# ${ledger.spec.name}\n\n${ledger.spec.overview}` : `# App\n\n${start.brief}`;
  await completeReadme(workspace, heading, command);
  await inOwnGit(host, workspace, join(homesDir, "generator"), COMMIT);
  journal.append({ type: "delivered", command });
}
