import type { Tool } from "../domain/ports/tool.ts";
import type { Role } from "../domain/settings/settings.ts";
import type { RoleContext } from "./context.ts";
import { sharedDocuments } from "./exchange.ts";

export interface ResultRequest {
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

/** A conversation that needs no app: the role can read the brief and the spec, and hands in one result. */
export async function askForResult(
  context: RoleContext,
  { tool, aids = [], code, isDone, ...work }: ResultRequest,
): Promise<void> {
  if (isDone()) return;
  const home = context.agents.homeOf(`${work.role}.${work.key}`);
  await context.agents.supervise({
    ...work,
    conversation: work.key,
    builtInTools: code ? ["read", "search", "list"] : context.history.settings.assets ? ["read"] : [],
    tools: [...aids, tool],
    cwd: code ?? home,
    access: { home, readable: [...sharedDocuments(context.exchange.dir), ...(code ? [code] : [])] },
    limit: context.agents.limit,
    reminder: async () =>
      isDone() ? undefined : context.say("reminder", { missing: `- your result, through ${tool.name}` }),
    handoff: async () => "Nothing has been accepted yet.",
  });
}
