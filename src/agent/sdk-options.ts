import { join } from "node:path";
import type { Options } from "@anthropic-ai/claude-agent-sdk";
import type { Settings } from "../domain/settings.ts";
import type { Assignment } from "./assignment.ts";
import { SERVER_NAME } from "./tool-server.ts";

const SDK_ENVIRONMENT = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  // A background task would outlive the turn and could start another paid one.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  // Without it a long file is one silent wait, which looks like a stall.
  CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING: "1",
  // Every fault goes to `sortFault`, which knows the run's clock and limits.
  CLAUDE_CODE_MAX_RETRIES: "0",
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: "1",
  // The gateway decides what a stall is, and the harness's tools keep their own time limits.
  API_TIMEOUT_MS: "2000000000",
  MCP_TOOL_TIMEOUT: "7200000",
};

/** The options that make the SDK an unattended agent which nothing in the workspace can configure. */
export function sdkOptions(work: Assignment, settings: Settings, gateway: Record<string, string>): Options {
  const own = settings.roles[work.role];
  return {
    model: own?.model ?? settings.model,
    effort: own?.effort ?? settings.effort,
    cwd: work.cwd,
    systemPrompt: work.preset ? { type: "preset", preset: "claude_code", append: work.system } : work.system,
    tools: work.sdkTools,
    allowedTools: [...work.sdkTools, ...work.tools.map(({ name }) => `mcp__${SERVER_NAME}__${name}`)],
    permissionMode: "dontAsk",
    settingSources: [],
    strictMcpConfig: true,
    settings: { autoMemoryEnabled: false, attribution: { commit: "", pr: "" } },
    settingsDelivery: "initialize",
    verbatimPrompts: true,
    env: {
      ...work.environment,
      ...SDK_ENVIRONMENT,
      ...gateway,
      CLAUDE_CONFIG_DIR: join(work.access.home, ".claude"),
    },
  };
}
