// Turns the SDK's messages into Whetstone's own events and faults.
import type { SDKAssistantMessage, SDKMessage, SDKUserMessage } from "@anthropic-ai/claude-agent-sdk";
import { z } from "zod";
import type { Tool } from "../../domain/ports/tool.ts";
import { oneLine } from "../../domain/util/text.ts";
import type { AgentEvent, ToolCall } from "../backend.ts";
import type { Fault } from "../recovery/faults.ts";
import { isPictureNote } from "./own-files.ts";
import { plainNameOf, SDK_TOOLS, sdkNameOf } from "./tool-names.ts";

const Fields = z.record(z.string(), z.unknown()).catch({});
const SUBJECTS = ["description", "file_path", "title", "command", "pattern", "action", "criterion", "name"];

export function eventsIn(message: SDKMessage): AgentEvent[] {
  if (message.type === "user") return resultsIn(message);
  // The SDK words a failed request as if the model had said it.
  return message.type === "assistant" && !message.error ? repliesIn(message) : [];
}

function repliesIn({ message }: SDKAssistantMessage): AgentEvent[] {
  return message.content.flatMap((block): AgentEvent[] => {
    if (block.type === "text") return [{ type: "said", text: block.text }];
    if (block.type === "thinking") return [{ type: "thought", text: block.thinking }];
    return block.type === "tool_use" ? [callOf(block)] : [];
  });
}

function callOf({ id, name, input }: { id: string; name: string; input: unknown }): ToolCall {
  const tool = plainNameOf(name);
  const fields = Fields.parse(input);
  const subject = SUBJECTS.map((key) => fields[key]).find((value) => typeof value === "string") ?? "";
  // A model rewords its description of a command that it repeats.
  const signature = `${tool} ${JSON.stringify(name === SDK_TOOLS.shell ? fields.command : input)}`;
  return { type: "call", id, tool, input, signature, subject };
}

function resultsIn({ message: { content } }: SDKUserMessage): AgentEvent[] {
  return asBlocks(content).flatMap((block): AgentEvent[] => {
    if (block.type === "text") return [{ type: "notice", text: block.text }];
    if (block.type !== "tool_result") return [];
    const pieces = asBlocks(block.content ?? []);
    const texts = pieces.flatMap((piece) => (piece.type === "text" && !isPictureNote(piece.text) ? piece.text : []));
    const pictures = pieces.flatMap((piece) =>
      piece.type === "image" && piece.source.type === "base64"
        ? { mimeType: piece.source.media_type, base64: piece.source.data }
        : [],
    );
    return [{ type: "result", id: block.tool_use_id, text: texts.join("\n"), pictures, isError: !!block.is_error }];
  });
}

const asBlocks = <Block>(content: string | Block[]): (Block | { type: "text"; text: string })[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

export function lacksTools(message: SDKMessage, tools: Tool[]): boolean {
  if (message.type !== "system" || message.subtype !== "init") return false;
  return tools.some(({ name }) => !message.tools.includes(sdkNameOf(name)));
}

export function outcomeOf(result: Extract<SDKMessage, { type: "result" }>): { fault?: Fault; lastWords?: string } {
  if (result.subtype === "success" && !result.is_error) return { lastWords: result.result };
  const message = oneLine(result.subtype === "success" ? result.result : result.errors.join(" "), 400);
  if (message.startsWith("No conversation found")) {
    return { fault: { kind: "spoilt", message: "the conversation's transcript is lost" } };
  }
  switch (result.terminal_reason) {
    case "rapid_refill_breaker":
      return { fault: { kind: "thrash", message: "compaction frees no room" } };
    case "blocking_limit":
    case "prompt_too_long":
    case "image_error":
      return { fault: { kind: "spoilt", message } };
    default:
      return { fault: { kind: "agent", message } };
  }
}
