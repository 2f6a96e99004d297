import { join } from "node:path";
import { AppFailure } from "../domain/errors.ts";
import type { Ledger } from "../domain/ledger.ts";
import type { Manifest } from "../domain/manifest.ts";
import { criteriaOf } from "../domain/spec.ts";
import { exportedTests } from "../export/export.ts";
import type { Workshop } from "../roles/workshop.ts";
import { completeReadme, writeLauncher, writeTests } from "../workspace/delivery.ts";
import { inOwnGit } from "../workspace/own-git.ts";
import { readManifest } from "../workspace/services.ts";

const COMMIT = 'git add -A && git commit -q --no-verify -m "Deliver the app with its launcher and checks"';

type Delivery = Pick<Workshop, "workspace" | "journal" | "sandbox" | "checkpoints" | "homesDir">;

/** Leaves the workspace ready to start and test without Whetstone, and records what it then holds. */
export async function deliver(delivery: Delivery, { commit }: { commit: boolean }): Promise<void> {
  const { workspace, journal, sandbox, checkpoints, homesDir } = delivery;
  const manifest = await readManifest(workspace).catch((error: unknown) => {
    if (!(error instanceof AppFailure)) throw error;
  });
  if (manifest) {
    // Whatever the user changed in the files about to be rewritten is kept in this checkpoint.
    await checkpoints.save();
    await addOwnFiles(delivery, manifest);
    if (commit) await inOwnGit(sandbox, workspace, join(homesDir, "generator"), COMMIT);
  }
  journal.append({ type: "left", checkpoint: await checkpoints.save() });
}

async function addOwnFiles({ workspace, journal }: Delivery, manifest: Manifest): Promise<void> {
  const { ledger, start } = journal.history;
  const launcher = await writeLauncher(workspace, manifest);
  const command = `node ${launcher}`;
  const heading = ledger.spec?.overview
    ? `# ${ledger.spec.name}\n\n${ledger.spec.overview}`
    : `# App\n\n${start.brief}`;
  await completeReadme(workspace, heading, command);
  const checks = namedChecks(ledger);
  if (checks.length > 0)
    await writeTests(workspace, (folder) => exportedTests({ checks, setups: ledger.setups, launcher, folder }));
  journal.append({ type: "delivered", command });
}

export function namedChecks({ checks, spec }: Ledger): Parameters<typeof exportedTests>[0]["checks"] {
  const criteria = spec ? criteriaOf(spec) : [];
  return [...checks.values()].map(({ id, criterion, check }) => ({
    name: id,
    criterion: criteria.find((each) => each.id === criterion),
    check,
  }));
}
