import { once } from "node:events";
import { createServer, request as httpRequest, type IncomingMessage, type ServerResponse } from "node:http";
import { request as httpsRequest } from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { ModelReply } from "../../domain/checks/steps.ts";
import { answerFromScript, refuse } from "./messages-api/answer.ts";
import { withoutScriptedThinking } from "./messages-api/thinking.ts";

export interface ModelAccess {
  ANTHROPIC_BASE_URL: string;
  ANTHROPIC_API_KEY: string;
}

/** The model as one instance of an app sees it: a real one, until a check scripts its replies. */
export interface AppModel {
  environment: ModelAccess;
  /** Answers the app's next requests with these, in order. An empty list returns to the real model. */
  script(replies: readonly ModelReply[]): void;
  close(): void;
}

/** With no `real` model, a request that no check has scripted is refused as it would be with no key. */
export async function openAppModel(real?: ModelAccess): Promise<AppModel> {
  const key = `whetstone-app-${crypto.randomUUID()}`;
  let script: ModelReply[] | undefined;
  const server = createServer((request, response) => {
    if ((request.headers["x-api-key"] ?? request.headers.authorization?.replace("Bearer ", "")) !== key) {
      return refuse(response, 401, "The key is not the one in ANTHROPIC_API_KEY.");
    }
    const answering = script ? answerFromScript(script, request, response) : real && passOn(real, request, response);
    if (answering) answering.catch(() => refuse(response, 400, "The body is not JSON."));
    else refuse(response, 401, "There is no model here. Script it with a `model` step.");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    environment: {
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      ANTHROPIC_API_KEY: key,
    },
    script(replies) {
      script = replies.length > 0 ? [...replies] : undefined;
    },
    close: () => server.close().closeAllConnections(),
  };
}

async function passOn(real: ModelAccess, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const body = withoutScriptedThinking(await buffer(request));
  const url = real.ANTHROPIC_BASE_URL.replace(/\/+$/, "") + (request.url?.startsWith("/") ? request.url : "/");
  const { host: _, authorization: __, "transfer-encoding": ___, ...headers } = request.headers;
  const own = { "x-api-key": real.ANTHROPIC_API_KEY, "content-length": body.length };
  const options = { method: request.method, headers: { ...headers, ...own } };
  const onward = (url.startsWith("https:") ? httpsRequest : httpRequest)(url, options, (reply) => {
    reply.on("error", () => response.destroy()).pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
  });
  onward.on("error", () => response.destroy()).end(body);
  response.on("close", () => response.writableEnded || onward.destroy());
}
