import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import type { Clock } from "../domain/clock.ts";
import type { Ending } from "../domain/crew.ts";
import { messageOf, Paused } from "../domain/errors.ts";
import { openGateway } from "../gateway/gateway.ts";
import type { Upstream } from "../gateway/upstream.ts";
import type { Journal } from "../journal/journal.ts";
import { modeNamed } from "../modes/registry.ts";
import { crewOf } from "../roles/crew.ts";
import { remove } from "../workspace/files.ts";
import { deliver } from "./deliver.ts";
import type { Machine } from "./machine.ts";
import { openWorkshop, scratchFolder } from "./workshop.ts";

export interface Driving {
  runDir: string;
  journal: Journal;
  machine: Machine;
  upstream: Upstream;
  clock: Clock;
  signal?: AbortSignal;
}

/** Runs the mode from the top until it ends or must pause, and records which. Finished steps are not done again. */
export async function drive({ runDir, journal, machine, upstream, clock, signal: stop }: Driving): Promise<void> {
  const { start, settings } = journal.history;
  const fault = new AbortController();
  const signal = stop ? AbortSignal.any([stop, fault.signal]) : fault.signal;
  const gateway = await openGateway({
    upstream,
    settings,
    now: clock.now,
    record: (event) => journal.append(event),
    onFault: (error) => fault.abort(error),
  });

  let ending: Ending;
  try {
    await remove(scratchFolder(runDir));
    const shop = await openWorkshop({ runDir, journal, machine, gateway, clock, signal });
    ending = await modeNamed(settings.mode).run(crewOf(shop), { brief: start.brief });
    await deliver(shop);
  } catch (error) {
    // Once a stop is under way, whatever it breaks is not the cause.
    ending = { outcome: "paused", reason: await reasonFor(signal.aborted ? signal.reason : error, runDir) };
  }
  await gateway.close();
  await remove(scratchFolder(runDir)).catch(() => {});
  journal.append({ type: "run-ended", ...ending });
}

async function reasonFor(error: unknown, runDir: string): Promise<string> {
  if (error instanceof Paused) return error.message;
  if (error instanceof Error && error.name === "AbortError") return "It was stopped.";
  const log = join(runDir, "faults.log");
  await appendFile(log, `${new Date().toISOString()} ${error instanceof Error ? error.stack : error}\n`).catch(
    () => {},
  );
  return `The harness failed: ${messageOf(error)} (details in ${log})`;
}
