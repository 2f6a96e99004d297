import { createHash } from "node:crypto";
import { z } from "zod";
import type { Block, MessagesRequest } from "./request.ts";

/** Tells a scripted thinking block from one that a real model wrote. It is base64, as a real signature is. */
const MARK = "ScriptedByWhetstone0";

export const isScripted = (block: Record<string, unknown>): boolean =>
  block.type === "thinking" && String(block.signature).startsWith(MARK);

/** Binds a thinking block to the system prompt, the tools and the first `count` messages, as the real API does. */
export function signatureAfter({ system, tools, messages }: MessagesRequest, count = messages.length): string {
  const said = messages
    .slice(0, count)
    .flatMap(({ role, content }) => content.flatMap((block) => essenceOf(role, block)));
  return (
    MARK +
    createHash("sha256")
      .update(canonical([system ?? [], tools ?? [], said]))
      .digest("base64")
  );
}

/** An SDK adds fields to the blocks of a reply, and an app may store them without. */
function essenceOf(role: string, block: Block): unknown[] {
  if (block.type.endsWith("thinking")) return [];
  if (block.type === "text") return [[role, block.text]];
  if (block.type === "tool_use") return [[block.id, block.name, block.input]];
  if (block.type !== "tool_result") return [block];
  const content = typeof block.content === "string" ? [{ type: "text", text: block.content }] : block.content;
  return [[block.tool_use_id, content, Boolean(block.is_error)]];
}

/** The order of keys and the places of cache marks are no part of a conversation. */
function canonical(value: unknown): string {
  return JSON.stringify(value, (key, each) => {
    if (key === "cache_control" || each === null) return undefined;
    if (typeof each !== "object" || Array.isArray(each)) return each;
    return Object.fromEntries(Object.entries(each).sort(([first], [second]) => (first < second ? -1 : 1)));
  });
}

const Conversation = z.looseObject({
  messages: z.array(z.looseObject({ content: z.union([z.string(), z.array(z.looseObject({}))]) })),
});

/** A check may go on with the real model, which would refuse a signature that it did not make. */
export function withoutScriptedThinking(body: Buffer): Buffer {
  if (!body.includes(MARK)) return body;
  const request = Conversation.parse(JSON.parse(body.toString()));
  for (const message of request.messages) {
    if (Array.isArray(message.content)) message.content = message.content.filter((block) => !isScripted(block));
  }
  return Buffer.from(JSON.stringify(request));
}
