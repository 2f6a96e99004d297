import { mkdirSync, writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import type { Clock } from "../domain/clock.ts";
import { limitReached } from "../domain/limits.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Journal } from "../journal/journal.ts";
import { keptPrompts, render } from "../roles/prompts.ts";
import type { Workshop } from "../roles/workshop.ts";
import { Checkpoints } from "../workspace/checkpoints.ts";
import { CleanCopies } from "../workspace/clean-copies.ts";
import type { Machine } from "./machine.ts";

export interface Parts {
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

export function instanceCount(setting: number | undefined): number {
  return setting ?? Math.min(Math.max(availableParallelism(), 2), 6);
}

/** Lays out a run's folder and puts its parts together for the roles. */
export async function openWorkshop({ runDir, journal, machine, gateway, clock, signal }: Parts): Promise<Workshop> {
  const { start, settings } = journal.history;
  const prompts = keptPrompts(promptsFolder(runDir));
  const exchangeDir = join(runDir, "exchange");
  const picturesDir = join(runDir, "pictures");
  for (const folder of [exchangeDir, picturesDir, start.dir]) await mkdir(folder, { recursive: true });
  const checkpoints = await Checkpoints.open(machine.git, join(runDir, "checkpoints"), start.dir);
  const { environment } = gateway.admit("app", () => limitReached(journal.history));
  const host = { sandbox: machine.sandbox, cache: join(runDir, "cache"), environment, signal };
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
    homesDir: join(runDir, "homes"),
    liveDir: join(runDir, "live"),
    transcriptsDir: join(runDir, "transcripts"),
    copies: new CleanCopies(host, checkpoints, scratchFolder(runDir), instanceCount(settings.instances)),
    publish(name, markdown) {
      const file = join(exchangeDir, name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `${markdown}\n`);
      return file;
    },
    say: (prompt, values) => render(prompts, prompt, values),
    browser() {
      if (!machine.browser) throw new Error("This mode runs without a browser.");
      return machine.browser;
    },
  };
}
