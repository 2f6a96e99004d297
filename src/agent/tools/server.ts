import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type {
  CallToolRequest,
  CallToolResult,
  Tool as ListedTool,
  ProgressNotification,
} from "@modelcontextprotocol/sdk/types.js";
import pLimit from "p-limit";
import { z } from "zod";
import type { Tool, ToolReply } from "../../domain/ports/tool.ts";
import { wholeCharacters } from "../../domain/util/text.ts";
import { parseInput } from "./input.ts";

const HEARTBEAT_MS = 2000;
/** A code of JSON-RPC. */
const INVALID_PARAMS = -32602;

/** The signal says that the caller no longer wants the reply. */
type ServedTool = Omit<Tool, "run"> & { run(input: unknown, signal: AbortSignal): Promise<ToolReply | string> };

export interface ToolOptions {
  tools: ServedTool[];
  /** Makes each call, and gives the reply that stands for whatever it throws. */
  around(tool: string, call: () => Promise<ToolReply>): Promise<ToolReply>;
}

interface Caller {
  signal: AbortSignal;
  notify(notice: ProgressNotification): Promise<void>;
}

/** What an MCP server does with its tools, in any revision of the protocol. */
export interface ToolHandlers {
  list(): { tools: ListedTool[] };
  call(params: CallToolRequest["params"], caller: Caller): Promise<CallToolResult>;
  /** Resolves when the calls that have arrived so far are over. */
  idle(): Promise<void>;
}

/** They take one call at a time, since the calls share one browser. */
export function toolHandlers({ tools, around }: ToolOptions): ToolHandlers {
  const inTurn = pLimit(1);
  return {
    list: () => ({ tools: tools.map(describe) }),
    async call(params, { signal, notify }) {
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool) throw Object.assign(new Error(`There is no tool ${params.name}.`), { code: INVALID_PARAMS });
      const call = async (): Promise<ToolReply> => {
        const reply = await tool.run(parseInput(tool, params.arguments ?? {}), signal);
        return typeof reply === "string" ? { text: reply } : reply;
      };
      // An install can take minutes, and a client that hears of progress goes on waiting.
      const progressToken = params._meta?.progressToken;
      let progress = 0;
      const heartbeat = setInterval(() => {
        if (progressToken === undefined) return;
        notify({ method: "notifications/progress", params: { progressToken, progress: ++progress } }).catch(() => {});
      }, HEARTBEAT_MS);
      try {
        return toResult(await inTurn(() => (signal.aborted ? CANCELLED : around(tool.name, call))));
      } finally {
        clearInterval(heartbeat);
      }
    },
    idle: () => inTurn(() => {}),
  };
}

export interface ToolServer extends Pick<ToolHandlers, "idle"> {
  instance: McpServer;
}

/** A role's MCP server. The Agent SDK takes only one from version 1 of the MCP SDK. */
export async function serveTools({ version, ...options }: ToolOptions & { version: string }): Promise<ToolServer> {
  // Loaded here, since a role with no tools has no use for it.
  const { McpServer } = await import("@modelcontextprotocol/sdk/server/mcp.js");
  const protocol = await import("@modelcontextprotocol/sdk/types.js");
  const instance = new McpServer({ name: "whetstone", version }, { capabilities: { tools: {} } });
  const { list, call, idle } = toolHandlers(options);
  instance.server.setRequestHandler(protocol.ListToolsRequestSchema, list);
  instance.server.setRequestHandler(protocol.CallToolRequestSchema, ({ params }, { signal, sendNotification }) =>
    call(params, { signal, notify: sendNotification }),
  );
  return { instance, idle };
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
