import type { Command } from "commander";
import { ALLOW_WRITES, type Declare, withMachineFlags, withTargetFlags } from "./options.ts";

export function declareServing(command: Declare): void {
  withMachineFlags(
    withTargetFlags(
      command(
        "mcp [url|dir]",
        "give a coding agent the browser, check and sweep, over MCP on stdio",
        "mcp",
        'mcp http://localhost:3000 --reset "npm run seed"',
      ).option(...ALLOW_WRITES),
    ),
  ).action(async (target, flags, { parent }: Command) =>
    (await import("../mcp.ts")).mcp(target, flags, parent?.version() ?? ""),
  );
}
