import type { Traits } from "./models.ts";
import type { Block, MessagesRequest } from "./request.ts";
import { isScripted, signatureAfter } from "./thinking.ts";

/** Every reason why the real API would answer 400 to a request of the right shape. */
export function* flawsIn(request: MessagesRequest, traits: Traits, version: string): Generator<string> {
  if (version >= "2026-10-21") yield* flawsSince2026(request);
  yield* flawsInSettings(request, traits);
  yield* flawsInTurns(request, traits);
  yield* flawsInToolCalls(request);
  yield* flawsInThinking(request, traits);
}

export const isForced = ({ tool_choice }: MessagesRequest): boolean =>
  tool_choice?.type === "any" || tool_choice?.type === "tool";

/** The version that the SDKs now ask for takes these away from every model. */
function* flawsSince2026(request: MessagesRequest): Generator<string> {
  for (const name of ["temperature", "top_p", "top_k"] as const) {
    if (request[name] != null) yield `\`${name}\` is no longer part of the API. Leave it out.`;
  }
  for (const [index, { role, content }] of request.messages.entries()) {
    if (role === "assistant" && content.some(({ type }) => type === "document"))
      yield `messages.${index}: a document block cannot stand in an assistant message.`;
    if (role === "user" && content.some(({ citations }) => Array.isArray(citations) && citations.length > 0))
      yield `messages.${index}: a user's text cannot carry citations.`;
  }
}

function* flawsInSettings(request: MessagesRequest, traits: Traits): Generator<string> {
  const { model, max_tokens, thinking, tool_choice, temperature, top_p, top_k } = request;
  const hasBudget = thinking?.type === "enabled";
  if (max_tokens > traits.longestReply) yield `max_tokens: ${model} writes at most ${traits.longestReply} tokens.`;
  if (thinking && !traits.thinkingTypes.includes(thinking.type))
    yield `"thinking.type.${thinking.type}" is not supported for ${model}. Leave \`thinking\` out.`;
  if (hasBudget && !(Number(thinking.budget_tokens) < max_tokens))
    yield "thinking.budget_tokens: it is required, and must be less than max_tokens.";
  const sampling = { temperature: (temperature ?? 1) !== 1, top_p: (top_p ?? 1) < 0.99, top_k: top_k != null };
  for (const [name, isSet] of Object.entries(sampling)) {
    if (isSet && !traits.takesSampling) yield `\`${name}\` is not supported for ${model}. Leave it out.`;
  }
  if (isForced(request) && (!traits.takesForcedTool || hasBudget))
    yield `tool_choice: ${model} cannot be forced to use a tool. Use "auto", or output_config.format for JSON.`;
  const names = (request.tools ?? []).flatMap(({ name }) => name ?? []);
  if (new Set(names).size < names.length) yield "tools: Tool names must be unique.";
  if (tool_choice?.type === "tool" && !names.includes(tool_choice.name ?? ""))
    yield `tool_choice: there is no tool "${tool_choice.name}" in tools.`;
}

function* flawsInTurns({ messages, model }: MessagesRequest, traits: Traits): Generator<string> {
  if (messages[0]?.role === "system") yield "messages.0: the system prompt goes in the top-level `system` parameter.";
  const endsWithPrefill = messages.at(-1)?.role === "assistant";
  if (endsWithPrefill && !traits.takesPrefill)
    yield `${model} does not support assistant message prefill. End the conversation with a user message.`;
  const mustSpeak = endsWithPrefill ? messages.slice(0, -1) : messages;
  const empty = mustSpeak.findIndex(({ role, content }) => role !== "system" && content.length === 0);
  if (empty >= 0) yield `messages.${empty}: a message must have non-empty content.`;
}

function* flawsInToolCalls({ messages }: MessagesRequest): Generator<string> {
  // The API joins messages of one role that follow each other.
  const turns: { index: number; role: string; content: Block[] }[] = [];
  for (const [index, { role, content }] of messages.entries()) {
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else turns.push({ index, role, content: [...content] });
  }
  const idsIn = (content: Block[] = [], type: string): unknown[] =>
    content.filter((block) => block.type === type).map((block) => block.tool_use_id ?? block.id);

  for (const [place, { index, role, content }] of turns.entries()) {
    const [calls, results] = [idsIn(content, "tool_use"), idsIn(content, "tool_result")];
    if (role === "assistant" ? results.length > 0 : calls.length > 0)
      yield `messages.${index}: tool_use blocks belong to the assistant, and tool_result blocks to the user.`;
    // Results come first in their message.
    const answered = idsIn(turns[place + 1]?.content.slice(0, calls.length), "tool_result");
    const unanswered = calls.filter((id) => !answered.includes(id));
    if (unanswered.length > 0)
      yield `messages.${index}: the next message must begin with a tool_result for each tool_use, and lacks ${unanswered.join(", ")}.`;
    const asked = idsIn(turns[place - 1]?.content, "tool_use");
    const stray = results.find((id, at) => !asked.includes(id) || results.indexOf(id) < at);
    if (stray !== undefined)
      yield `messages.${index}: the tool_result ${stray} answers no open tool_use in the message before it.`;
  }
}

function* flawsInThinking(request: MessagesRequest, traits: Traits): Generator<string> {
  const isBound = traits.bindsThinking && request.thinking?.block_binding?.prefix_mismatch_behavior !== "drop_block";
  for (const [index, { content }] of request.messages.entries()) {
    for (const block of content.filter(isScripted)) {
      if (block.thinking !== "") yield `messages.${index}: thinking blocks cannot be modified.`;
      if (isBound && block.signature !== signatureAfter(request, index))
        yield `messages.${index}: the thinking block is bound to a different conversation. Keep system, tools and earlier messages unchanged, or send no thinking blocks from before the change.`;
    }
  }
}
