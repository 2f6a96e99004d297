import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { sendTurn, type Turn, tokensIn } from "../app/fakes/scripted-reply.ts";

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
      if (turn) sendTurn(turn, { ...request.body, tokens: request.tokens }, response);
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
