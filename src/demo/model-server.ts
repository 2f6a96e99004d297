import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { z } from "zod";

const Content = z.union([z.string(), z.array(z.looseObject({ type: z.string(), text: z.string().optional() }))]);
const Body = z.looseObject({
  model: z.string(),
  stream: z.boolean().optional(),
  messages: z.array(z.object({ role: z.string(), content: Content })),
});

export interface ModelRequest {
  body: z.infer<typeof Body>;
  headers: IncomingHttpHeaders;
  bytes: number;
  /** What the request is said to cost: four characters a token, and 1,500 tokens a picture. */
  tokens: number;
}

/** One reply of a scripted model. With no calls it ends the turn. */
export interface Turn {
  text?: string;
  calls?: { name: string; input: unknown }[];
  usage?: Record<string, unknown>;
  stopReason?: string;
}

export interface ModelServer {
  url: string;
  close(): void;
}

/** A Messages API on loopback whose replies come from `answer`. One that returns nothing has used `response` itself. */
export async function serveModel(
  answer: (request: ModelRequest, response: ServerResponse) => Turn | undefined | Promise<Turn | undefined>,
): Promise<ModelServer> {
  const server = createServer(async (incoming, response) => {
    try {
      const raw = await text(incoming);
      const request = {
        body: Body.parse(JSON.parse(raw)),
        headers: incoming.headers,
        bytes: Buffer.byteLength(raw),
        tokens: tokensIn(Buffer.byteLength(raw.replace(/"data":"[^"]{6000,}"/g, " ".repeat(6000)))),
      };
      if (incoming.url?.includes("count_tokens"))
        return void response.end(JSON.stringify({ input_tokens: request.tokens }));
      const turn = await answer(request, response);
      if (turn) send(turn, request, response);
    } catch (error) {
      response.statusCode = 400;
      response.end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message: String(error) } }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

const tokensIn = (characters: number): number => Math.ceil(characters / 4);
const unique = (kind: string): string => `${kind}_${randomUUID().slice(-12)}`;

function send(turn: Turn, request: ModelRequest, response: ServerResponse): void {
  const content = [
    ...(turn.text ? [{ type: "text" as const, text: turn.text }] : []),
    ...(turn.calls ?? []).map((call) => ({ type: "tool_use" as const, id: unique("toolu"), ...call })),
  ];
  const usage = {
    input_tokens: request.tokens,
    output_tokens: tokensIn(JSON.stringify(content).length),
    ...turn.usage,
  };
  const stop_reason = turn.stopReason ?? (turn.calls?.length ? "tool_use" : "end_turn");
  const message = { id: unique("msg"), type: "message", role: "assistant", model: request.body.model };
  response.writeHead(200, { "content-type": request.body.stream ? "text/event-stream" : "application/json" });
  if (!request.body.stream) return void response.end(JSON.stringify({ ...message, content, stop_reason, usage }));

  const events = [
    { type: "message_start", message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
    ...content.flatMap((block, index) => [
      {
        type: "content_block_start",
        index,
        content_block: { ...block, ...(block.type === "text" ? { text: "" } : { input: {} }) },
      },
      {
        type: "content_block_delta",
        index,
        delta:
          block.type === "text"
            ? { type: "text_delta", text: block.text }
            : { type: "input_json_delta", partial_json: JSON.stringify(block.input) },
      },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
    { type: "message_stop" },
  ];
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}
