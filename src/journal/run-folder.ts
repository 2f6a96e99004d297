import { join } from "node:path";

// The parts of a run's folder that more than one module needs.

/** Disposable copies of the app lie here, and nothing that a resume needs. */
export const scratchFolder = (runDir: string): string => join(runDir, "scratch");
export const promptsFolder = (runDir: string): string => join(runDir, "prompts");
export const homesFolder = (runDir: string): string => join(runDir, "homes");
export const checkpointsFolder = (runDir: string): string => join(runDir, "checkpoints");
/** The run's copy of a stack of the user's own. */
export const stackFolder = (runDir: string): string => join(runDir, "stack");
/** The hooks and settings that the user gave the workspace's .git. */
export const gitSettingsFolder = (runDir: string): string => join(runDir, "git-settings");
export const cacheFolder = (runDir: string): string => join(runDir, "cache");
/** A `qa` run's copy of the folder that it tests. */
export const snapshotFolder = (runDir: string): string => join(runDir, "app");
export const transcriptsFolder = (runDir: string): string => join(runDir, "transcripts");
