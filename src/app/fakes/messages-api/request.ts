import { z } from "zod";

const Text = z.looseObject({
  type: z.literal("text"),
  text: z.string().regex(/\S/, "text content blocks must contain non-whitespace text"),
});
const Image = z.looseObject({
  type: z.literal("image"),
  source: z.discriminatedUnion("type", [
    z.object({
      type: z.literal("base64"),
      media_type: z.enum(["image/jpeg", "image/png", "image/gif", "image/webp"]),
      data: z.base64(),
    }),
    z.looseObject({ type: z.enum(["url", "file"]) }),
  ]),
});
const ToolUse = z.looseObject({
  type: z.literal("tool_use"),
  id: z.string().regex(/^[\w-]+$/),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
});
const Thinking = z.looseObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string().min(1) });

/** The API gains kinds of block often, so one that is not described here passes as it is. */
const blockOf = (known: Record<string, z.ZodType>) =>
  z.looseObject({ type: z.string() }).check((context) => {
    const schema = Object.hasOwn(known, context.value.type) ? known[context.value.type] : undefined;
    for (const { path, message } of schema?.safeParse(context.value).error?.issues ?? [])
      context.issues.push({ code: "custom", input: context.value, path, message });
  });

/** A string is short for one block of text. */
const blocks = <Block extends z.ZodType>(block: Block) =>
  z.preprocess(
    (content) => (typeof content === "string" ? (content ? [{ type: "text", text: content }] : []) : content),
    z.array(block, "Input should be a string or a list of content blocks"),
  );

const ToolResult = z.looseObject({
  tool_use_id: z.string(),
  content: blocks(blockOf({ image: Image })).nullish(),
  is_error: z.boolean().nullish(),
});
const NOT_ANTHROPICS = z.never("This is not a content block of the Messages API");
const Block = blockOf({
  text: Text,
  image: Image,
  tool_use: ToolUse,
  tool_result: ToolResult,
  thinking: Thinking,
  image_url: NOT_ANTHROPICS,
  input_text: NOT_ANTHROPICS,
});
export type Block = z.infer<typeof Block>;

const unchecked = (...names: string[]) => Object.fromEntries(names.map((name) => [name, z.unknown().optional()]));

const Message = z.strictObject({
  role: z.enum(["user", "assistant", "system"]),
  content: blocks(Block),
});
/** Only a system message in mid-conversation takes settings of its own. */
const AnyMessage = z.discriminatedUnion("role", [
  Message.extend({ role: z.enum(["user", "assistant"]) }),
  Message.extend({ role: z.literal("system") }).loose(),
]);

const OwnTool = z.looseObject({
  name: z.string().regex(/^[\w-]{1,128}$/),
  input_schema: z
    .looseObject({ type: z.literal("object") })
    .refine(
      (schema) => !["oneOf", "allOf", "anyOf"].some((keyword) => keyword in schema),
      "input_schema does not support oneOf, allOf, or anyOf at the top level",
    ),
});
const Tool = z.preprocess(
  (tool) => (typeof tool === "object" ? { ...tool, type: (tool as Block | null)?.type ?? "custom" } : tool),
  blockOf({ custom: OwnTool, function: z.never("A tool is { name, description, input_schema }") }),
);

const fraction = z.number().min(0).max(1).nullish();

/** A request to the Messages API, as far as every model agrees on it. */
export const MessagesRequest = z.strictObject({
  model: z.string().min(1),
  max_tokens: z.int().nonnegative(),
  messages: z.array(AnyMessage).min(1, "at least one message is required"),
  system: blocks(Text).nullish(),
  stream: z.boolean().nullish(),
  tools: z.array(Tool).nullish(),
  tool_choice: z.looseObject({ type: z.enum(["auto", "any", "tool", "none"]), name: z.string().optional() }).nullish(),
  thinking: z
    .looseObject({
      type: z.enum(["adaptive", "enabled", "disabled", "between_tools"]),
      budget_tokens: z.int().min(1024).optional(),
      block_binding: z.looseObject({ prefix_mismatch_behavior: z.string().nullish() }).nullish(),
    })
    .nullish(),
  temperature: fraction,
  top_p: fraction,
  top_k: z.int().nullish(),
  stop_sequences: z.array(z.string()).nullish(),
  ...unchecked("metadata", "output_config", "output_format", "cache_control", "context_management", "compaction"),
  ...unchecked("container", "mcp_servers", "service_tier", "speed", "inference_geo", "diagnostics", "billing_policy"),
  ...unchecked("fallbacks", "fallback_credit_token", "resumption", "server_timeout_minutes", "thread"),
});
export type MessagesRequest = z.infer<typeof MessagesRequest>;
