import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import type { NewEvent, Spender } from "../domain/events.ts";
import type { Failure, Limit } from "../domain/failure.ts";
import { costOf, priceOf } from "../domain/prices.ts";
import type { Settings } from "../domain/settings.ts";
import { forward, sendError } from "./forward.ts";
import { Meter } from "./meter.ts";
import type { Upstream } from "./upstream.ts";

/** One holder's way to the model. Its token works only on this gateway, and only until it is revoked. */
export interface Pass {
  readonly environment: { ANTHROPIC_BASE_URL: string; ANTHROPIC_API_KEY: string };
  /** Replies that came whole. */
  replies: number;
  /** What went wrong with the latest request, if anything did. */
  failure?: Failure;
  revoke(): void;
}

export interface Gateway {
  /** `limit` is asked before each request, and says why it must be turned away. */
  admit(role: Spender, limit: () => Limit | undefined): Pass;
  close(): Promise<void>;
}

export interface GatewayOptions {
  upstream: Upstream;
  settings: Pick<Settings, "prices" | "stallTimeout">;
  now(): number;
  record(event: Extract<NewEvent, { type: "spent" }>): void;
  /** Spend could not be recorded, so the run must not go on. */
  onFault(error: unknown): void;
}

interface Holder {
  role: Spender;
  pass: Pass;
  limit(): Limit | undefined;
  requests: Set<AbortController>;
}

const MessagesRequest = z.object({ model: z.string() });

export async function openGateway(options: GatewayOptions): Promise<Gateway> {
  const holders = new Map<string, Holder>();
  const underWay = new Set<Promise<void>>();
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    const token = request.headers["x-api-key"] ?? request.headers.authorization?.replace(/^Bearer /, "");
    const holder = holders.get(String(token));
    if (!holder) return sendError(response, 401, "This token is not one that the gateway gave out.");
    const handling = handle(request, response, holder, options)
      .catch(() => void response.destroy())
      .finally(() => underWay.delete(handling));
    underWay.add(handling);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    admit(role, limit) {
      const token = `whetstone-${role}-${randomBytes(18).toString("hex")}`;
      const requests = new Set<AbortController>();
      const pass: Pass = {
        environment: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: token },
        replies: 0,
        revoke() {
          holders.delete(token);
          for (const request of requests) request.abort();
        },
      };
      holders.set(token, { role, pass, limit, requests });
      return pass;
    },
    async close() {
      for (const { pass } of holders.values()) pass.revoke();
      server.closeAllConnections();
      server.close();
      await Promise.all(underWay);
    },
  };
}

async function handle(
  request: IncomingMessage,
  response: ServerResponse,
  { role, pass, limit, requests }: Holder,
  options: GatewayOptions,
): Promise<void> {
  // Any other endpoint, such as batches, would spend money that the meter cannot see.
  const route = /^\/v1\/messages(\/count_tokens)?(\?|$)/.exec(request.url ?? "");
  if (request.method !== "POST" || !route)
    return sendError(response, 404, "The gateway serves only POST /v1/messages.");
  const isFree = route[1] !== undefined;

  const gone = new AbortController();
  requests.add(gone);
  response.on("close", () => response.writableEnded || gone.abort());
  try {
    const body = await buffer(request);
    const model = modelIn(body);
    if (model === undefined) return sendError(response, 400, "The body must be JSON that names a model.");
    const refusal = isFree ? undefined : limit();
    if (refusal) {
      pass.failure = refusal;
      return sendError(response, 402, refusal.message);
    }
    const seconds = options.settings.stallTimeout;
    await forward({
      upstream: options.upstream,
      path: request.url ?? "",
      headers: { ...request.headers, "x-whetstone-role": role },
      body,
      response,
      meter: isFree ? undefined : meterFor(role, model, options),
      stall: { silentMs: (seconds ?? 240) * 1000, pingsMs: (seconds ?? 540) * 1000 },
      signal: gone.signal,
      now: options.now,
      onOutcome(failure) {
        if (isFree) return;
        pass.failure = failure;
        if (!failure) pass.replies += 1;
      },
    });
  } finally {
    requests.delete(gone);
  }
}

function modelIn(body: Buffer): string | undefined {
  try {
    return MessagesRequest.parse(JSON.parse(body.toString())).model;
  } catch {
    return undefined;
  }
}

function meterFor(role: Spender, model: string, { settings, record, onFault }: GatewayOptions): Meter {
  const { price, estimated } = priceOf(model, settings.prices);
  return new Meter((usage, isGuess) => {
    try {
      record({ type: "spent", role, model, usage, usd: costOf(usage, price), estimated: estimated || isGuess });
    } catch (error) {
      onFault(error);
    }
  });
}
