import { existsSync } from "node:fs";
import { join } from "node:path";
import { readManifest } from "../../app/services.ts";
import { checkFiles } from "../../checks/files.ts";
import type { Manifest } from "../../domain/settings/manifest.ts";
import { INHERITED_SPEC_FILE, specToInherit } from "../../domain/spec/inherited-spec.ts";
import { criteriaOf } from "../../domain/spec/spec.ts";
import type { History } from "../../domain/state/history.ts";
import type { Ledger } from "../../domain/state/ledger.ts";
import { AppFailure } from "../../domain/util/errors.ts";
import { exportedTests } from "../../export/export.ts";
import { scratchFolder } from "../../journal/run-folder.ts";
import type { RunContext } from "../../roles/context.ts";
import { inAppGit } from "../../workspace/app-git.ts";
import { completeReadme, hasLauncher, writeLauncher, writeTests } from "../../workspace/delivered-files.ts";
import { deliverBranch, type UserGit } from "../../workspace/user-repository.ts";
import { commitMessage } from "./repository.ts";

// The user's own git would run whatever hooks and settings the generator left, outside any sandbox. They are moved
// aside and not deleted, since the user may have added some during a pause.
const DISARM = `[ -d .git ] && [ ! -L .git ] || rm -f .git
aside=.git/set-aside/$(date +%s); mkdir -p $aside
for part in hooks config commondir info; do mv .git/$part $aside; done
git init -q -b main --template=`;
// Only what the harness wrote, and tracked files: an untracked one may hold a secret that the app logged.
const COMMIT =
  'git add -u; for own in README.md start*.mjs e2e*; do git add "$own"; done; git commit -q -m "Deliver the app with its launcher and checks"';

export interface Delivery extends Pick<RunContext, "workspace" | "journal" | "sandbox" | "checkpoints" | "homesDir"> {
  runDir: string;
  userGit: UserGit;
}

/** Leaves the workspace ready to start and test without Whetstone, and records what it then holds. */
export async function deliver(delivery: Delivery, { isOver }: { isOver: boolean }): Promise<void> {
  const { workspace, journal, sandbox, checkpoints, homesDir } = delivery;
  const { repository, id } = journal.history.start;
  const wasLeft = journal.history.lastSeen?.wasLeft;
  const manifest = await readManifest(workspace).catch((error: unknown) => {
    if (!(error instanceof AppFailure)) throw error;
  });
  // In a repository, a pause would otherwise put the harness's files into the baseline or under review.
  if (manifest && (isOver || !repository)) {
    // Whatever the user changed in the files about to be rewritten is kept in this checkpoint.
    await checkpoints.save();
    await addOwnFiles(delivery, manifest);
  }
  // No agent has been at the repository since a run last let go of it.
  const script = [!wasLeft && DISARM, isOver && manifest && COMMIT].filter(Boolean).join("\n");
  if (existsSync(join(workspace, ".git"))) await inAppGit(sandbox, workspace, join(homesDir, "generator"), script);
  const checkpoint = await checkpoints.save();
  journal.append({ type: "left", checkpoint });
  if (!repository || !isOver) return;
  const change = {
    repository,
    checkpoints,
    checkpoint,
    branch: `whetstone/${id}`,
    message: commitMessage(journal.history),
  };
  const branch = await deliverBranch(delivery.userGit, { ...change, scratch: scratchFolder(delivery.runDir) });
  if (branch) journal.append({ type: "branched", branch });
}

async function addOwnFiles({ workspace, journal }: Delivery, manifest: Manifest): Promise<void> {
  const { ledger, start } = journal.history;
  const { setups } = ledger;
  // Checks that already failed are no part of this run, and are not its to delete.
  const failing = (ledger.baseline?.failingChecks ?? []).map((check, index) => ({
    name: `failing-${index + 1}`,
    check,
  }));
  const checks = [...namedChecks(ledger), ...failing];
  const withSpec = (files: Iterable<[string, string]>): Map<string, string> =>
    new Map([...files, [INHERITED_SPEC_FILE, `${JSON.stringify(specToInherit(ledger), null, 2)}\n`]]);

  // Someone else's project has its own way to start and test, and gets only the checks themselves.
  if (start.repository && !(await hasLauncher(workspace))) {
    const yaml = [...checkFiles(checks, setups)].map(([name, text]): [string, string] => [`checks/${name}`, text]);
    if (checks.length > 0) await writeTests(workspace, async () => withSpec(yaml));
    return;
  }
  const launcher = await writeLauncher(workspace, manifest);
  const command = `node ${launcher}`;
  await completeReadme(workspace, readmeHeading(journal.history), command);
  if (checks.length > 0)
    await writeTests(workspace, async (folder) => withSpec(await exportedTests({ checks, setups, launcher, folder })));
  journal.append({ type: "delivered", command });
}

/** How the README begins where the generator wrote none. */
export function readmeHeading({ ledger: { spec }, start }: History): string {
  return spec?.overview ? `# ${spec.name}\n\n${spec.overview}` : `# App\n\n${start.brief}`;
}

export function namedChecks({ checks, spec }: Ledger): Parameters<typeof exportedTests>[0]["checks"] {
  const criteria = spec ? criteriaOf(spec) : [];
  return [...checks.values()].map(({ id, criterion, check }) => ({
    name: id,
    criterion: criteria.find((each) => each.id === criterion),
    check,
  }));
}
