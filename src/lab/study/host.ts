import { Settings } from "../../domain/settings/settings.ts";
import { openUpstream } from "../../gateway/upstream.ts";
import { modeNamed } from "../../modes/registry.ts";
import { openMachine } from "../../run/preflight/machine.ts";
import type { RunOptions } from "../../run/run.ts";
import type { Invocation } from "../../run/store/store.ts";
import type { Plan } from "./plan.ts";

/** The machine that does a job. Its key and these settings are its own, and all else is the study's. */
export interface Host extends Invocation, Pick<RunOptions, "clock" | "onClose"> {
  settings: Pick<Settings, "browser" | "sandbox" | "instances" | "stallTimeout"> & Partial<Pick<Settings, "bounds">>;
  signal: AbortSignal;
}

/** Proves that this machine can build and grade, so that a study does not find out after it has paid for a build. */
export async function requireHost(host: Host, plan?: Plan): Promise<void> {
  await openUpstream(host.env).close();
  const grading = await openMachine(host, Settings.parse({ ...plan?.grader, ...host.settings }), modeNamed("qa").needs);
  await grading.browser?.close();
  const builders = (plan && !plan.demo ? plan.variants : []).filter(
    ({ settings }) => modeNamed(settings.mode).needs.toolchain,
  );
  for (const stack of new Set(builders.map(({ settings }) => settings.stack)))
    await openMachine(host, Settings.parse({ ...host.settings, stack }), { browser: false, toolchain: true });
}
