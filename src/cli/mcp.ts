import { Paused } from "../domain/util/errors.ts";
import { serve } from "../mcp/server.ts";
import { readAppSettings } from "../run/input/app-settings.ts";
import { loadSettings } from "../run/input/settings.ts";
import { type Flags, invocation, settingsIn, stopSignal } from "./flags.ts";

export async function mcp(location: string | undefined, flags: Flags, version: string): Promise<void> {
  const settings = loadSettings(invocation(), settingsIn(flags), flags.config);
  const signal = stopSignal();
  const probing = {
    ...invocation(),
    settings,
    app: await readAppSettings(settings, { location: location ?? "" }),
    signal,
  };
  for (const warning of probing.app.warnings) console.error(warning);
  if (process.stdin.isTTY) console.error("Waiting for an MCP client on standard input. Ctrl-C stops.");
  const { reset, path, allowWrites } = flags;
  await serve(probing, { location, reset, path, allowWrites }, version);
  process.stdin.destroy();
  if (signal.aborted && !(signal.reason instanceof Paused)) throw signal.reason;
}
