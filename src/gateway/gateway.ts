import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { z } from "zod";
import type { Limit, ModelFailure } from "../domain/ports/model-failure.ts";
import { costOf, priceOf, type Usage } from "../domain/settings/prices.ts";
import type { Settings } from "../domain/settings/settings.ts";
import type { NewEvent, Spender } from "../domain/state/events.ts";
import { parseJson } from "./anthropic/reply.ts";
import { forward, sendError } from "./forward.ts";
import { tidyAfter } from "./garbage.ts";
import { guessPromptTokens, Meter } from "./meter.ts";
import type { Upstream } from "./upstream.ts";

/** One holder's way to the model. Its token works only on this gateway, and only until it is revoked. */
export interface GatewayClient {
  readonly environment: { ANTHROPIC_BASE_URL: string; ANTHROPIC_API_KEY: string };
  /** Replies that came whole. */
  replies: number;
  /** What went wrong with the latest request, if anything did. */
  failure?: ModelFailure;
  /** Requests that failed since the last whole reply. */
  failures: number;
  /** The size of the conversation at the last whole reply. */
  contextTokens: number;
  /** Hears of each request that fails, until the returned function is called. */
  onFailure(listener: (failure: ModelFailure) => void): () => void;
  revoke(): void;
}

export interface Gateway {
  /**
   * Both are asked before each request. `limit` says why it must be turned away. `hold` turns it away with no failure,
   * which ends an agent's turn between two of its steps. The spend is recorded under `step`.
   */
  admit(role: Spender, limit: () => Limit | undefined, hold?: () => boolean, step?: string): GatewayClient;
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
  client: GatewayClient;
  limit(): Limit | undefined;
  hold?(): boolean;
  step?: string;
  listeners: Set<(failure: ModelFailure) => void>;
  requests: Set<AbortController>;
  /** Those of the requests that have gone upstream. */
  inFlight: Set<Promise<void>>;
}

const MessagesRequest = z.object({ model: z.string() });
/** Replies in flight are what a run can overspend by, so an app that sends hundreds at once must queue. */
const MOST_IN_FLIGHT = 8;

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
    admit(role, limit, hold, step) {
      const token = `whetstone-${role}-${randomBytes(18).toString("hex")}`;
      const requests = new Set<AbortController>();
      const listeners: Holder["listeners"] = new Set();
      const client: GatewayClient = {
        environment: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: token },
        replies: 0,
        failures: 0,
        contextTokens: 0,
        onFailure(listener) {
          listeners.add(listener);
          return () => listeners.delete(listener);
        },
        revoke() {
          holders.delete(token);
          for (const request of requests) request.abort();
        },
      };
      holders.set(token, { role, client, limit, hold, step, listeners, requests, inFlight: new Set() });
      return client;
    },
    async close() {
      for (const { client } of holders.values()) client.revoke();
      server.closeAllConnections();
      server.close();
      await Promise.all(underWay);
    },
  };
}

async function handle(
  request: IncomingMessage,
  response: ServerResponse,
  holder: Holder,
  options: GatewayOptions,
): Promise<void> {
  const { role, client, limit, hold, requests, inFlight } = holder;
  // Any other endpoint, such as batches, would spend money that the meter cannot see.
  const route = /^\/v1\/messages(\/count_tokens)?(\?|$)/.exec(request.url ?? "");
  if (request.method !== "POST" || !route)
    return sendError(response, 404, "The gateway serves only POST /v1/messages.");
  const isFree = route[1] !== undefined;

  const cut = new AbortController();
  requests.add(cut);
  response.on("close", () => response.writableEnded || cut.abort());
  try {
    const body: Buffer[] = await request.toArray();
    const model = modelIn(body, role);
    if (model === undefined) return sendError(response, 400, "The body must be JSON that names a model.");
    while (inFlight.size >= MOST_IN_FLIGHT) await Promise.race(inFlight);
    cut.signal.throwIfAborted();
    if (!isFree && hold?.()) return sendError(response, 402, "The harness has ended this turn.");
    const refusal = isFree ? undefined : limit();
    if (refusal) {
      client.failure = refusal;
      for (const listener of holder.listeners) listener(refusal);
      return sendError(response, 402, refusal.message);
    }
    const seconds = options.settings.stallTimeout;
    const meter = isFree ? undefined : meterFor(holder, model, body, options);
    const flight = forward({
      upstream: options.upstream,
      path: request.url ?? "",
      headers: { ...request.headers, "x-whetstone-role": role },
      body,
      response,
      meter,
      stall: { silentMs: (seconds ?? 240) * 1000, pingsMs: (seconds ?? 540) * 1000 },
      cut,
      now: options.now,
      onOutcome: (failure) => meter && noteOutcome(holder, failure, meter),
    }).finally(() => inFlight.delete(flight));
    inFlight.add(flight);
    await flight;
    tidyAfter(body);
  } finally {
    requests.delete(cut);
  }
}

/** The SDK names the model first. That saves parsing a conversation of megabytes at each of a role's steps. */
function modelIn(body: Buffer[], role: Spender): string | undefined {
  const start = role === "app" ? "" : (body[0]?.toString("utf8", 0, 200) ?? "");
  const first = /^\{"model":"([^"\\]+)"/.exec(start)?.[1];
  return first ?? parseJson(Buffer.concat(body).toString(), MessagesRequest)?.model;
}

function noteOutcome({ client, listeners }: Holder, failure: ModelFailure | undefined, meter: Meter): void {
  client.failure = failure;
  client.failures = failure ? client.failures + 1 : 0;
  if (failure) {
    for (const listener of listeners) listener(failure);
    return;
  }
  client.replies += 1;
  client.contextTokens = meter.contextTokens;
}

function meterFor(
  { role, step }: Holder,
  model: string,
  body: Buffer[],
  { settings, record, onFault }: GatewayOptions,
): Meter {
  const charge = (usage: Usage, isGuess: boolean): void => {
    const { price, estimated } = priceOf(model, settings.prices, meter.promptTokens);
    try {
      record({ type: "spent", role, model, usage, usd: costOf(usage, price), estimated: estimated || isGuess, step });
    } catch (error) {
      onFault(error);
    }
  };
  const meter = new Meter(charge, () => guessPromptTokens(Buffer.concat(body).toString()));
  return meter;
}
