import { type History, workspaceOf } from "../../domain/state/history.ts";
import { lastAliveAt } from "../../journal/lock.ts";
import { gitSettingsFolder } from "../../journal/run-folder.ts";
import { saveGitSettings, saveGitSettingsSince } from "../../workspace/git-settings.ts";

/** A busy run can go on writing a little after its last sign of life. */
const CRASH_MARGIN_MS = 2000;

/** Saves what the user has set up in the workspace's .git while the run stood still, for the next delivery. */
export async function keepGitSettings(git: string, runDir: string, history: History): Promise<void> {
  if (history.start.target) return;
  const [workspace, saved] = [workspaceOf(history), gitSettingsFolder(runDir)];
  if (history.lastSeen?.wasLeft) await saveGitSettings(workspace, saved);
  else await saveGitSettingsSince(git, workspace, saved, lastAliveAt(runDir) + CRASH_MARGIN_MS);
}
