// Bedrock's and Vertex's wire formats, in front of a loopback server of the Messages API. Every credential is a dummy
// that is given explicitly, and every address is on loopback.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { listen } from "./gateway.ts";

export const SECRETS = {
  AWS_ACCESS_KEY_ID: "AKIADUMMYDUMMYDUMMY1",
  AWS_SECRET_ACCESS_KEY: "dummy-aws-secret-that-must-not-leak",
  AWS_SESSION_TOKEN: "dummy-aws-session-that-must-not-leak",
  CLOUDSDK_AUTH_ACCESS_TOKEN: "dummy-google-token-that-must-not-leak",
};

/** Names a cloud and its address, and no credentials. */
export const CLOUD_AT = {
  bedrock: (port) => ({
    WHETSTONE_PROVIDER: "bedrock",
    AWS_REGION: "eu-west-1",
    ANTHROPIC_BEDROCK_BASE_URL: `http://127.0.0.1:${port}`,
  }),
  vertex: (port) => ({
    WHETSTONE_PROVIDER: "vertex",
    CLOUD_ML_REGION: "global",
    ANTHROPIC_VERTEX_PROJECT_ID: "bakery",
    ANTHROPIC_VERTEX_BASE_URL: `http://127.0.0.1:${port}/v1`,
  }),
};

const bigEndian = (number, bytes) => Buffer.from(number.toString(16).padStart(2 * bytes, "0"), "hex");
const withChecksum = (...parts) => Buffer.concat([...parts, bigEndian(crc32(Buffer.concat(parts)), 4)]);

/** One message of AWS's binary event stream. */
function frame(headers, payload) {
  const header = ([name, value]) =>
    [[name.length], name, [7], bigEndian(value.length, 2), value].map((part) => Buffer.from(part));
  const [head, body] = [Buffer.concat(Object.entries(headers).flatMap(header)), Buffer.from(JSON.stringify(payload))];
  return withChecksum(
    withChecksum(bigEndian(16 + head.length + body.length, 4), bigEndian(head.length, 4)),
    head,
    body,
  );
}

export const chunk = (event) =>
  frame(
    { ":message-type": "event", ":event-type": "chunk" },
    { bytes: Buffer.from(JSON.stringify(event)).toString("base64") },
  );
export const exception = (type, message) =>
  frame({ ":message-type": "exception", ":exception-type": type }, { message });
export const beginFrames = (response) =>
  response.writeHead(200, { "content-type": "application/vnd.amazon.eventstream", "x-amzn-requestid": "aws-1" });

const FORMATS = {
  bedrock: {
    route: /^\/model\/([^/]+)\/invoke-with-response-stream$/,
    version: "bedrock-2023-05-31",
    isSigned: ({ authorization }) =>
      authorization.startsWith(`AWS4-HMAC-SHA256 Credential=${SECRETS.AWS_ACCESS_KEY_ID}/`),
    send(response, events) {
      const data = [...events.matchAll(/^data: (.*)$/gm)].map(([, event]) => chunk(JSON.parse(event)));
      beginFrames(response).end(Buffer.concat(data));
    },
    throttle: (response, start) =>
      beginFrames(response).end(Buffer.concat([chunk(start), exception("throttlingException", "Too many tokens")])),
  },
  vertex: {
    route: /^\/v1\/projects\/bakery\/locations\/global\/publishers\/anthropic\/models\/([^/]+):streamRawPredict$/,
    version: "vertex-2023-10-16",
    isSigned: ({ authorization }) => authorization === `Bearer ${SECRETS.CLOUDSDK_AUTH_ACCESS_TOKEN}`,
    send: (response, events) => response.writeHead(200, { "content-type": "text/event-stream" }).end(events),
    throttle: (response) => response.writeHead(429).end('[{"error":{"code":429,"message":"Too many tokens"}}]'),
  },
};

/** Puts a world's scripted model behind a cloud. The request numbered `throttled` is turned away as that cloud does. */
export async function moveToCloud(world, cloud, throttled) {
  const { route, version, isSigned, send, throttle } = FORMATS[cloud];
  const scripted = world.env.ANTHROPIC_BASE_URL;
  let count = 0;
  const server = createServer(async (request, response) => {
    const [model, body] = [route.exec(request.url)?.[1], await json(request)];
    if (!isSigned(request.headers)) return response.writeHead(403).end('{"message":"Not signed"}');
    if (
      !model ||
      ![version, "2026-10-21"].includes(body.anthropic_version) ||
      "model" in body ||
      "context_management" in body
    )
      return response.writeHead(404).end('{"message":"Not in the form of this cloud"}');
    if (++count === throttled) return throttle(response, { type: "message_start", message: { usage: {} } });
    const asked = JSON.stringify({ ...body, model: decodeURIComponent(model), stream: true });
    const headers = { "x-whetstone-role": request.headers["x-whetstone-role"] };
    const reply = await fetch(`${scripted}/v1/messages`, { method: "POST", headers, body: asked });
    send(response, await reply.text());
  });
  delete world.env.ANTHROPIC_API_KEY;
  delete world.env.ANTHROPIC_BASE_URL;
  Object.assign(world.env, CLOUD_AT[cloud](await listen(server)), SECRETS);
}
