import { join } from "node:path";
import { converse } from "../agent/supervisor.ts";
import type { Tool } from "../domain/ports/tool.ts";
import type { Role } from "../domain/settings/settings.ts";
import { limitFor, type Workshop } from "./context.ts";

export interface Paperwork {
  role: Role;
  key: string;
  system: string;
  task: string;
  /** The one tool through which the result is handed in. */
  tool: Tool;
  /** A folder of code that it can read. */
  code?: string;
  /** Tools that help it to get there. */
  aids?: Tool[];
  isDone(): boolean;
}

/** A conversation that needs no app: the role can read the exchange, and hands in one result. */
export async function atDesk(shop: Workshop, { tool, aids = [], code, isDone, ...work }: Paperwork): Promise<void> {
  if (isDone()) return;
  const home = join(shop.homesDir, work.role);
  await converse(shop, {
    ...work,
    conversation: work.key,
    sdkTools: code ? ["Read", "Grep", "Glob"] : shop.journal.history.settings.assets ? ["Read"] : [],
    tools: [...aids, tool],
    cwd: code ?? home,
    access: { home, readable: [shop.exchangeDir, ...(code ? [code] : [])] },
    limit: limitFor(shop),
    reminder: async () =>
      isDone() ? undefined : shop.say("reminder", { missing: `- your result, through ${tool.name}` }),
    handoff: async () => "Nothing has been accepted yet.",
  });
}
