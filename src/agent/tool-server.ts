import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult, Tool as ListedTool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { Refusal, type Tool, type ToolReply } from "../domain/ports/tool.ts";
import { messageOf, Paused } from "../domain/util/errors.ts";
import { wholeCharacters } from "../domain/util/text.ts";
import { describeIssue } from "../domain/util/yaml.ts";

export const SERVER_NAME = "whetstone";
const MOST_ISSUES = 12;
const MOST_MALFORMED_CALLS = 8;
const MOST_FAULTS = 3;

export interface ToolServer {
  instance: McpServer;
  /** Resolves when no call is under way. */
  idle(): Promise<unknown>;
}

/** Serves a role's tools from the harness's own process, one call at a time. `halt` gets what must end the run. */
export async function serveTools(tools: Tool[], halt: (error: unknown) => void): Promise<ToolServer> {
  const { McpServer } = await import("@modelcontextprotocol/sdk/server/mcp.js");
  const { CallToolRequestSchema, ListToolsRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
  const instance = new McpServer({ name: SERVER_NAME, version: "1" }, { capabilities: { tools: {} } });
  let queue: Promise<unknown> = Promise.resolve();
  let malformedInARow = 0;
  const faultsInARow = new Map<string, number>();
  const call = async (name: string, input: Record<string, unknown>): Promise<ToolReply> => {
    try {
      const tool = tools.find((each) => each.name === name);
      if (!tool) throw new Refusal(`There is no tool ${name}.`);
      const parsed = parseInput(tool, input);
      malformedInARow = parsed.success ? 0 : malformedInARow + 1;
      if (!parsed.success) throw malformed(name, parsed.error, malformedInARow);
      const reply = await tool.run(parsed.data);
      faultsInARow.delete(name);
      return typeof reply === "string" ? { text: reply } : reply;
    } catch (error) {
      if (error instanceof Refusal) return { text: error.message, isError: true };
      const faults = (faultsInARow.get(name) ?? 0) + 1;
      faultsInARow.set(name, faults);
      if (error instanceof Paused || faults >= MOST_FAULTS) halt(error);
      return {
        text: `The harness failed, which says nothing about the app. Try again. (${messageOf(error)})`,
        isError: true,
      };
    }
  };
  instance.server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(describe) }));
  instance.server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    const reply = queue.then(() => call(params.name, params.arguments ?? {})).then(toResult);
    queue = reply;
    return reply;
  });
  return { instance, idle: () => queue };
}

export function describe({ name, description, input, shown }: Omit<Tool, "run">): ListedTool {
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

export function parseInput(tool: Pick<Tool, "input">, input: Record<string, unknown>): z.ZodSafeParseResult<unknown> {
  const first = tool.input.safeParse(input);
  if (first.success) return first;
  // Models sometimes send a list or an object as JSON text.
  const rejected = new Set(first.error.issues.map(({ path }) => path[0]));
  const entries = Object.entries(input).map(([key, value]) => [key, rejected.has(key) ? fromJsonText(value) : value]);
  return tool.input.safeParse(Object.fromEntries(entries));
}

export function malformed(tool: string, { issues }: z.ZodError, inARow = 1): Error {
  const problems = issues
    .slice(0, MOST_ISSUES)
    .map((issue) => `- ${describeIssue(issue)}`)
    .join("\n");
  return inARow < MOST_MALFORMED_CALLS
    ? new Refusal(`Nothing was done. Correct this and call ${tool} again:\n${problems}`)
    : new Paused(
        `The model sent ${inARow} malformed calls in a row. The last, to ${tool}:\n${problems}\nTry another model.`,
      );
}

function fromJsonText(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

export function toResult({ text, images = [], isError }: ToolReply): CallToolResult {
  const pictures = images.map(({ mimeType, base64 }) => ({ type: "image" as const, mimeType, data: base64 }));
  return { content: [{ type: "text", text: wholeCharacters(text) }, ...pictures], isError };
}
