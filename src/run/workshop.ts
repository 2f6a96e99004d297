import { mkdirSync, writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import type { Clock } from "../domain/clock.ts";
import { limitReached } from "../domain/limits.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Journal } from "../journal/journal.ts";
import { EXAMPLES, keptPrompts, render } from "../roles/prompts.ts";
import type { Workshop } from "../roles/workshop.ts";
import { Checkpoints } from "../workspace/checkpoints.ts";
import { CleanCopies } from "../workspace/clean-copies.ts";
import { assetsFolder, listAssets } from "./assets.ts";
import type { Machine } from "./machine.ts";
import type { Invocation } from "./store.ts";
import { copiesOfTarget } from "./target.ts";

export interface Parts {
  invocation: Invocation;
  runDir: string;
  journal: Journal;
  machine: Machine;
  gateway: Gateway;
  clock: Clock;
  signal: AbortSignal;
}

/** Disposable copies of the app lie here, and nothing that a resume needs. */
export const scratchFolder = (runDir: string): string => join(runDir, "scratch");
export const promptsFolder = (runDir: string): string => join(runDir, "prompts");

export const homesFolder = (runDir: string): string => join(runDir, "homes");
export const openCheckpoints = (git: string, runDir: string, workspace: string): Promise<Checkpoints> =>
  Checkpoints.open(git, join(runDir, "checkpoints"), workspace);

export function instanceCount(setting: number | undefined): number {
  return setting ?? Math.min(Math.max(availableParallelism(), 2), 6);
}

/** Lays out a run's folder and puts its parts together for the roles. */
export async function openWorkshop({
  invocation,
  runDir,
  journal,
  machine,
  gateway,
  clock,
  signal,
}: Parts): Promise<Workshop> {
  const { start, settings } = journal.history;
  const prompts = keptPrompts(promptsFolder(runDir));
  const exchangeDir = join(runDir, "exchange");
  const standing = {
    ...(!settings.parts.designGuide && { "design-guide": "" }),
    ...(!settings.parts.examples && { "scored-examples": "" }),
    ...(settings.assets ? { assetList: listAssets(assetsFolder(runDir)) } : { assets: "" }),
  };
  const picturesDir = join(runDir, "pictures");
  for (const folder of [exchangeDir, picturesDir, ...(start.target ? [] : [start.dir])])
    await mkdir(folder, { recursive: true });
  const checkpoints = await openCheckpoints(machine.git, runDir, start.dir);
  const { environment: model } = gateway.admit("app", () => limitReached(journal.history, clock.now()));
  const host = { sandbox: machine.sandbox, cache: join(runDir, "cache"), environment: {}, model, signal };
  const [scratch, capacity] = [scratchFolder(runDir), instanceCount(settings.instances)];
  const tools = async () => ({ git: machine.git, host });
  const copies = start.target
    ? copiesOfTarget(start.target, {
        invocation: { env: invocation.env, cwd: start.cwd },
        snapshot: join(runDir, "app"),
        scratch,
        capacity,
        tools,
      })
    : new CleanCopies(host, checkpoints, scratch, capacity);
  return {
    journal,
    gateway,
    clock,
    signal,
    host,
    checkpoints,
    exchangeDir,
    picturesDir,
    sandbox: machine.sandbox,
    workspace: start.dir,
    homesDir: homesFolder(runDir),
    liveDir: join(runDir, "live"),
    transcriptsDir: join(runDir, "transcripts"),
    copies,
    planFile: join(runDir, "spec.yaml"),
    publish(name, markdown) {
      const file = join(exchangeDir, name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `${markdown}\n`);
      return file;
    },
    examplesDir: join(promptsFolder(runDir), EXAMPLES),
    say: (prompt, values) => render(prompts, prompt, { ...standing, ...values }),
    browser() {
      if (!machine.browser) throw new Error("This mode runs without a browser.");
      return machine.browser;
    },
  };
}
