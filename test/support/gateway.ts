import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { openGateway } from "../../src/gateway/gateway.ts";
import { openUpstream } from "../../src/gateway/upstream.ts";

export const KEY = "dummy-key-that-must-not-leak";

/** Returns the port. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** A gateway in front of a loopback service. `env` is given that service's port. */
export async function gatewayTo(
  answer,
  { env = () => ({}), settings = {}, serve = createServer, budget = Infinity, ...options } = {},
) {
  const received = [];
  const spent = [];
  const faults = [];
  const port = await listen(
    serve(async (request, response) => {
      received.push({ url: request.url, headers: request.headers, body: await text(request) });
      await answer(request, response);
    }),
  );
  const upstream = openUpstream({
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}`,
    ...env(port),
  });
  const gateway = await openGateway({
    upstream,
    settings: { prices: {}, ...settings },
    now: () => 0,
    unspent: () => budget - usd(),
    record: (event) => spent.push(event),
    onFault: (error) => faults.push(error),
    ...options,
  });
  onTestFinished(() => Promise.all([gateway.close(), upstream.close()]));
  const usd = () => spent.reduce((sum, event) => sum + event.usd, 0);
  const tokens = (kind) => spent.reduce((sum, event) => sum + event.usage[kind], 0);
  return { gateway, pass: gateway.admit("app", () => undefined), received, spent, faults, usd, tokens };
}

export function post({ environment }, { path = "/v1/messages", model = "claude-opus-5-6", headers, ...init } = {}) {
  return fetch(environment.ANTHROPIC_BASE_URL + path, {
    method: "POST",
    headers: { "x-api-key": environment.ANTHROPIC_API_KEY, ...headers },
    body: JSON.stringify({ model }),
    ...init,
  });
}

export const whole =
  (usage = { input_tokens: 1000, output_tokens: 100 }) =>
  (_, response) =>
    response.end(JSON.stringify({ content: [{ type: "text", text: "Hi" }], stop_reason: "end_turn", usage }));
