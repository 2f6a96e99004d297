import { once } from "node:events";
import { basename } from "node:path";
import { z } from "zod";
import { serveDashboard } from "../dashboard/dashboard.ts";
import type { Detach } from "../dashboard/starting.ts";
import { UsageError } from "../domain/util/errors.ts";
import { findRun } from "../run/store/store.ts";
import { type Flags, invocation, stopSignal } from "./flags.ts";
import { printJson } from "./output/terminal.ts";

/** Opens at the run that is named, or at this folder's latest, or else at the list of all. */
export async function ui(id: string | undefined, flags: Flags & { port?: number; open: boolean }): Promise<void> {
  const finding = findRun(invocation(), id);
  const runDir = await (id === undefined ? finding.catch(() => undefined) : finding);
  const stopped = once(stopSignal(), "abort");
  const dashboard = await serveDashboard(invocation(), { port: flags.port, detach });
  const url = runDir ? `${dashboard.url}#/runs/${basename(runDir)}` : dashboard.url;
  if (flags.json) printJson({ url });
  else console.log(url);
  console.error("Whoever has this address can start and steer your runs. Ctrl-C closes the dashboard, and runs go on.");
  // With no browser to open, the address is there to copy.
  if (flags.open && !flags.json && process.stdout.isTTY) await (await import("open")).default(url).catch(() => {});
  await stopped;
  await dashboard.close();
}

const Answer = z.union([z.object({ run: z.string() }), z.object({ error: z.string() })]);

const detach: Detach = async (args, input = "") => {
  const { execaNode } = await import("execa");
  const { stdout, stderr } = await execaNode(process.argv[1] ?? "", [...args, "--detach", "--json"], {
    reject: false,
    input,
  });
  const answer = stdout ? Answer.parse(JSON.parse(stdout)) : { error: stderr };
  if ("error" in answer) throw new UsageError(answer.error);
  return answer.run;
};
