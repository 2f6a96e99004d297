import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";

/** One reply of a scripted model. With no calls it ends the turn. */
export interface Turn {
  /** Begins the reply with a thinking block whose text is withheld, as it is by default. */
  thinkingSignature?: string;
  text?: string;
  calls?: { name: string; input: unknown }[];
  usage?: Record<string, unknown>;
  stopReason?: string;
}

type Block =
  | { type: "thinking"; thinking: string; signature: string }
  | { type: "text"; text: string }
  | { type: "tool_use"; id: string; name: string; input: unknown };

export const tokensIn = (characters: number): number => Math.ceil(characters / 4);
const unique = (kind: string): string => `${kind}_${randomUUID().slice(-12)}`;

function streamed(block: Block): { empty: object; delta: object } {
  switch (block.type) {
    case "thinking":
      return { empty: { signature: "" }, delta: { type: "signature_delta", signature: block.signature } };
    case "text":
      return { empty: { text: "" }, delta: { type: "text_delta", text: block.text } };
    case "tool_use":
      return { empty: { input: {} }, delta: { type: "input_json_delta", partial_json: JSON.stringify(block.input) } };
  }
}

/** Answers a Messages API request with a reply that no model wrote, streamed if it asked for that. */
export function sendTurn(
  turn: Turn,
  request: { model: string; stream?: boolean; tokens: number },
  response: ServerResponse,
): void {
  const signature = turn.thinkingSignature;
  const content: Block[] = [
    ...(signature ? [{ type: "thinking" as const, thinking: "", signature }] : []),
    ...(turn.text ? [{ type: "text" as const, text: turn.text }] : []),
    ...(turn.calls ?? []).map((call) => ({ type: "tool_use" as const, id: unique("toolu"), ...call })),
  ];
  const usage = {
    input_tokens: request.tokens,
    output_tokens: tokensIn(JSON.stringify(content).length),
    ...turn.usage,
  };
  const stop_reason = turn.stopReason ?? (turn.calls?.length ? "tool_use" : "end_turn");
  const message = { id: unique("msg"), type: "message", role: "assistant", model: request.model };
  response.writeHead(200, { "content-type": request.stream ? "text/event-stream" : "application/json" });
  if (!request.stream) return void response.end(JSON.stringify({ ...message, content, stop_reason, usage }));

  const events = [
    { type: "message_start", message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
    ...content.flatMap((block, index) => {
      const { empty, delta } = streamed(block);
      return [
        { type: "content_block_start", index, content_block: { ...block, ...empty } },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ];
    }),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
    { type: "message_stop" },
  ];
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}
