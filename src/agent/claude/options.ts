import { join } from "node:path";
import type { HookCallback, Options } from "@anthropic-ai/claude-agent-sdk";
import type { Settings } from "../../domain/settings/settings.ts";
import { wholeCharacters } from "../../domain/util/text.ts";
import type { GatewayClient } from "../../gateway/gateway.ts";
import type { Assignment } from "../assignment.ts";
import { CONFIG_FOLDER } from "./own-files.ts";
import { SDK_TOOLS, sdkNameOf } from "./tool-names.ts";

const SDK_ENVIRONMENT = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  // A background task would outlive the turn and could start another paid one.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  // Without it a long file is one silent wait, which looks like a stall.
  CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING: "1",
  // Every fault goes to `sortFault`, which knows the run's clock and limits.
  CLAUDE_CODE_MAX_RETRIES: "0",
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: "1",
  // Without it every role is shown a placeholder tool.
  ENABLE_TOOL_SEARCH: "false",
  // This line of the system prompt changes with the task, and would keep two conversations from sharing a cache.
  CLAUDE_CODE_ATTRIBUTION_HEADER: "0",
  // The model that was asked for is the one that runs.
  CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: "1",
  // The gateway decides what a stall is, and the harness's tools keep their own time limits.
  API_TIMEOUT_MS: "2000000000",
  // Otherwise it gives up after five minutes on a request that waits its turn at the cap, or on a slow server.
  API_FORCE_IDLE_TIMEOUT: "0",
  CLAUDE_STREAM_IDLE_TIMEOUT_MS: "1800000",
  MCP_TOOL_TIMEOUT: "7200000",
};

/** Left out for a role with the stock prompt, which is to be the stock agent. */
const OWN_PROMPT_ENVIRONMENT = {
  // These would have it commit only when asked, and on a new branch.
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
  // These quote each file that a formatter has touched, and ask for news for a user who is asleep.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
};

// The SDK compacts this far short of its window, and takes no window below the smallest. An earlier point is given as
// a percentage of what the window leaves beside the room for a summary.
const COMPACTION = { margin: 33_000, smallestWindow: 100_000, largestWindow: 1_000_000, summaryRoom: 20_000 };

function compactionAt(limit: number | undefined): { window?: number; environment?: Record<string, string> } {
  const { margin, smallestWindow, largestWindow, summaryRoom } = COMPACTION;
  if (limit === undefined) return {};
  if (limit + margin >= smallestWindow) return { window: Math.min(limit + margin, largestWindow) };
  const percent = (100 * limit) / (smallestWindow - summaryRoom);
  return { window: smallestWindow, environment: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: String(percent) } };
}

const allow: HookCallback = async () => ({
  hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } },
});

/** The options that make the SDK an unattended agent which nothing in the workspace can configure. */
export function sdkOptions(
  work: Assignment,
  settings: Settings,
  gateway: Pick<GatewayClient, "environment" | "isOnCloud">,
  home = work.access.home,
): Options {
  const own = settings.roles[work.role];
  const compacts = own?.context !== "reset";
  const compaction = compactionAt(compacts ? own?.contextLimit : undefined);
  const system = wholeCharacters(work.system);
  const tools = work.builtInTools.map((tool) => SDK_TOOLS[tool]);
  return {
    effort: own?.effort ?? settings.effort,
    cwd: work.cwd,
    systemPrompt: work.withStockPrompt ? { type: "preset", preset: "claude_code", append: system } : system,
    tools,
    allowedTools: [...tools, ...work.tools.map(({ name }) => sdkNameOf(name))],
    // The SDK would ask before `rm -rf build/*` or a write to .npmrc. Inside the sandbox the answer is always yes.
    ...(settings.sandbox && work.builtInTools.includes("shell")
      ? { permissionMode: "default", hooks: { PermissionRequest: [{ hooks: [allow] }] } }
      : { permissionMode: "dontAsk" }),
    settingSources: [],
    strictMcpConfig: true,
    settings: {
      autoMemoryEnabled: false,
      attribution: { commit: "", pr: "" },
      autoCompactEnabled: compacts,
      autoCompactWindow: compaction.window,
      // Each of these would make requests of its own, or to a model that nobody chose.
      precomputeCompactionEnabled: false,
      idleCompaction: false,
      switchModelsOnFlag: false,
    },
    settingsDelivery: "initialize",
    verbatimPrompts: true,
    env: {
      ...work.environment,
      ...SDK_ENVIRONMENT,
      ...(!work.withStockPrompt && OWN_PROMPT_ENVIRONMENT),
      ...compaction.environment,
      ...(settings.outputLimit && { CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(settings.outputLimit) }),
      // Bare mode leaves out the SDK's notes on shells and downloads. It also takes away Grep and Glob.
      ...(tools.length === 0 && { CLAUDE_CODE_SIMPLE: "1" }),
      ...(work.hourCache && { CLAUDE_CODE_PROMPT_CACHE_TTL: "1h" }),
      // Behind the gateway the SDK takes a cloud for the Anthropic API, and would send what only that knows.
      ...(gateway.isOnCloud && { CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1" }),
      ...gateway.environment,
      // Each folder on these paths adds to the time of every step, and a run's homes lie ten or so deep.
      HOME: home,
      CLAUDE_CONFIG_DIR: join(home, CONFIG_FOLDER),
    },
  };
}
