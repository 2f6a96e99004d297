import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import pLimit from "p-limit";
import { describe, malformed, parseInput, toResult } from "../agent/tool-server.ts";
import type { ToolReply } from "../domain/ports/tool.ts";
import { messageOf } from "../domain/util/errors.ts";
import { explained, type TargetOptions } from "../run/targets/open-target.ts";
import { AppCache } from "./app-cache.ts";
import { type Permission, Permissions } from "./permissions.ts";
import { type McpTool, mcpTools } from "./tools.ts";

const INSTRUCTIONS = `Tests a web app in a real browser. Read guide once. Try a feature with browser, keep the steps \
with save_check, replay all checks after each edit with check, and let sweep find what you did not think of.`;

const HEARTBEAT_MS = 2000;

/** Serves the tools until the transport closes or `probing.signal` aborts, and then ends all that they started. */
export async function serve(
  transport: Transport,
  probing: TargetOptions,
  permission: Permission,
  version: string,
): Promise<void> {
  const permissions = new Permissions(probing, permission, probing.settings);
  const cache = new AppCache(probing);
  // The calls share one app.
  const inTurn = pLimit(1);
  try {
    const tools = mcpTools({ ...probing, permissions, cache });
    const { server } = new McpServer(
      { name: "whetstone", version },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
    );
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(describe) }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.`);
      // An install can take minutes, and a client that hears of progress goes on waiting.
      const progressToken = params._meta?.progressToken;
      let progress = 0;
      const beat = (): void => {
        if (progressToken === undefined) return;
        sendNotification({ method: "notifications/progress", params: { progressToken, progress: ++progress } }).catch(
          () => {},
        );
      };
      const heartbeat = setInterval(beat, HEARTBEAT_MS);
      const reply = await inTurn(() => call(tool, params.arguments ?? {}, signal, probing));
      clearInterval(heartbeat);
      return toResult({ ...reply, text: probing.app.mask.text(reply.text) });
    });

    const closed = new Promise<void>((resolve) => (server.onclose = resolve));
    await server.connect(transport);
    // Closing also aborts the signal of every call.
    if (probing.signal.aborted) await server.close();
    probing.signal.addEventListener("abort", () => void server.close());
    await closed;
  } finally {
    await inTurn(() => cache.close());
  }
}

/** Whatever goes wrong is the reply, since the client can correct its call or its app and go on. */
async function call(
  tool: McpTool,
  input: Record<string, unknown>,
  signal: AbortSignal,
  probing: TargetOptions,
): Promise<ToolReply> {
  try {
    signal.throwIfAborted();
    const parsed = parseInput(tool, input);
    if (!parsed.success) throw malformed(tool.name, parsed.error);
    const reply = await tool.run(parsed.data, signal);
    return typeof reply === "string" ? { text: reply } : reply;
  } catch (error) {
    return { text: messageOf(explained(error, probing)), isError: true };
  }
}
