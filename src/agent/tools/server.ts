import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult, Tool as ListedTool } from "@modelcontextprotocol/sdk/types.js";
import pLimit from "p-limit";
import { z } from "zod";
import type { Tool, ToolReply } from "../../domain/ports/tool.ts";
import { wholeCharacters } from "../../domain/util/text.ts";
import { parseInput } from "./input.ts";

const HEARTBEAT_MS = 2000;

/** The signal says that the caller no longer wants the reply. */
type ServedTool = Omit<Tool, "run"> & { run(input: unknown, signal: AbortSignal): Promise<ToolReply | string> };

export interface ToolServerOptions {
  version: string;
  instructions?: string;
  tools: ServedTool[];
  /** Makes each call, and gives the reply that stands for whatever it throws. */
  around(tool: string, call: () => Promise<ToolReply>): Promise<ToolReply>;
}

export interface ToolServer {
  instance: McpServer;
  /** Resolves when the calls that have arrived so far are over. */
  idle(): Promise<void>;
}

/** An MCP server for a role or an outside client. It takes one call at a time, since the calls share one browser. */
export async function serveTools({ version, instructions, tools, around }: ToolServerOptions): Promise<ToolServer> {
  // Loaded here, since a role with no tools has no use for it.
  const { McpServer } = await import("@modelcontextprotocol/sdk/server/mcp.js");
  const protocol = await import("@modelcontextprotocol/sdk/types.js");
  const instance = new McpServer({ name: "whetstone", version }, { capabilities: { tools: {} }, instructions });
  const inTurn = pLimit(1);

  instance.server.setRequestHandler(protocol.ListToolsRequestSchema, () => ({ tools: tools.map(describe) }));
  instance.server.setRequestHandler(
    protocol.CallToolRequestSchema,
    async ({ params }, { signal, sendNotification }) => {
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool) throw new protocol.McpError(protocol.ErrorCode.InvalidParams, `There is no tool ${params.name}.`);
      const call = async (): Promise<ToolReply> => {
        const reply = await tool.run(parseInput(tool, params.arguments ?? {}), signal);
        return typeof reply === "string" ? { text: reply } : reply;
      };
      // An install can take minutes, and a client that hears of progress goes on waiting.
      const progressToken = params._meta?.progressToken;
      let progress = 0;
      const heartbeat = setInterval(() => {
        if (progressToken === undefined) return;
        const notice = { method: "notifications/progress", params: { progressToken, progress: ++progress } } as const;
        sendNotification(notice).catch(() => {});
      }, HEARTBEAT_MS);
      try {
        return toResult(await inTurn(() => (signal.aborted ? CANCELLED : around(tool.name, call))));
      } finally {
        clearInterval(heartbeat);
      }
    },
  );
  return { instance, idle: () => inTurn(() => {}) };
}

const CANCELLED: ToolReply = { text: "The call was cancelled.", isError: true };

function describe({ name, description, input, shown }: Omit<Tool, "run">): ListedTool {
  const { $schema, ...schema } = z.toJSONSchema(shown ?? input, {
    io: "input",
    target: "draft-7",
    // These bounds tell a model nothing, and are paid for in every request.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return { name, description, inputSchema: schema as ListedTool["inputSchema"] };
}

function toResult({ text, images = [], isError }: ToolReply): CallToolResult {
  const pictures = images.map(({ mimeType, base64 }) => ({ type: "image" as const, mimeType, data: base64 }));
  return { content: [{ type: "text", text: wholeCharacters(text) }, ...pictures], isError };
}
