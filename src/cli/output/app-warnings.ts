import type { Settings } from "../../domain/settings/settings.ts";
import { say } from "./terminal.ts";

/** For a command whose runs have no terminal of their own. A file that cannot be read is each run's to refuse. */
export async function sayAppWarnings(settings: Settings): Promise<void> {
  if (settings.appEnv === undefined && settings.login === undefined) return;
  const { readAppSettings } = await import("../../run/input/app-settings.ts");
  const app = await readAppSettings(settings).catch(() => undefined);
  for (const warning of app?.warnings ?? []) say(warning);
}
