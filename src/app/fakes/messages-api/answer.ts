import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { z } from "zod";
import type { ModelReply } from "../../../domain/checks/steps.ts";
import { sendError } from "../../../gateway/anthropic/errors.ts";
import { sendTurn, tokensIn } from "../scripted-reply.ts";
import { traitsOf } from "./models.ts";
import { MessagesRequest } from "./request.ts";
import { flawsIn, isForced } from "./rules.ts";
import { signatureAfter } from "./thinking.ts";

export function refuse(response: ServerResponse, status: number, message: string): void {
  sendError(response, status, message, { isFinal: true });
}

/**
 * Answers with the next reply of a script, but only a request that the real API would answer. Otherwise an AI feature
 * could pass its checks and fail for its first user. A refused request uses up no reply.
 */
export async function answerFromScript(
  script: ModelReply[],
  incoming: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const body = await text(incoming);
  const route = incoming.method === "POST" && incoming.url?.split("?")[0];
  if (route === "/v1/messages/count_tokens") {
    response.writeHead(200, { "content-type": "application/json" });
    return void response.end(JSON.stringify({ input_tokens: tokensIn(body.length) }));
  }
  if (route !== "/v1/messages") return refuse(response, 404, "A script answers only POST /v1/messages.");
  const version = incoming.headers["anthropic-version"]?.toString();
  if (!version) return refuse(response, 400, "anthropic-version: header is required");
  const { data: request, error } = MessagesRequest.safeParse(JSON.parse(body));
  if (!request) return refuse(response, 400, z.prettifyError(error));
  const traits = traitsOf(request.model);
  if (!traits) return refuse(response, 404, `model: ${request.model} is retired or does not exist.`);
  const [flaw] = flawsIn(request, traits, version);
  if (flaw) return refuse(response, 400, flaw);

  const reply = script.shift();
  if (!reply) return refuse(response, 400, "The check's script has no more replies.");
  if (reply.error) return refuse(response, reply.error, reply.text ?? "The model failed, as the check asked.");
  if (reply.tool && !offers(request, reply.tool))
    return refuse(response, 400, `The check's script calls "${reply.tool}", but the request offers no such tool.`);
  const isOn = request.thinking ? request.thinking.type !== "disabled" : traits.thinksUnasked;
  const turn = {
    thinkingSignature: isOn && !isForced(request) ? signatureAfter(request) : undefined,
    text: reply.text,
    calls: reply.tool ? [{ name: reply.tool, input: reply.input ?? {} }] : [],
  };
  sendTurn(turn, { model: request.model, stream: Boolean(request.stream), tokens: tokensIn(body.length) }, response);
}

function offers({ tools, tool_choice }: MessagesRequest, tool: string): boolean {
  return tool_choice?.type !== "none" && (tools ?? []).some(({ name }) => name === tool);
}
