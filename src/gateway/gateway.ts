import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Limit, ModelFailure } from "../domain/ports/model-failure.ts";
import { costOf, type Price, priceOf, type Usage } from "../domain/settings/prices.ts";
import type { Settings } from "../domain/settings/settings.ts";
import type { NewEvent, Spender } from "../domain/state/events.ts";
import { sendError } from "./anthropic/errors.ts";
import { type MessagesRequest, readRequest } from "./anthropic/request.ts";
import { forward } from "./forward.ts";
import { Meter } from "./meter.ts";
import type { Upstream } from "./model-service.ts";
import { mostStillToPay, Reservations } from "./reservations.ts";

/** One holder's way to the model. Its token works only on this gateway, and only until it is revoked. */
export interface GatewayClient {
  readonly environment: { ANTHROPIC_BASE_URL: string; ANTHROPIC_API_KEY: string };
  /** Whether the model is reached through Bedrock or Vertex, which lack the newest features of the API. */
  readonly isOnCloud: boolean;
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
  /** What is left of the cap, in dollars. */
  unspent(): number;
  record(event: Extract<NewEvent, { type: "spent" }>): void;
  /** Spend could not be recorded, so the run must not go on. */
  onFault(error: unknown): void;
}

type Pricing = (promptTokens: number) => { price: Price; estimated: boolean };

interface Holder {
  role: Spender;
  client: GatewayClient;
  limit(): Limit | undefined;
  hold?(): boolean;
  step?: string;
  listeners: Set<(failure: ModelFailure) => void>;
  requests: Set<AbortController>;
  /** How many of the requests have gone upstream. */
  inFlight: number;
}

/** An app that sends hundreds of requests at once would use up the rate limit that it shares with the roles. */
const MOST_IN_FLIGHT = 8;

export async function openGateway(options: GatewayOptions): Promise<Gateway> {
  const holders = new Map<string, Holder>();
  const reservations = new Reservations(options.unspent);
  const underWay = new Set<Promise<void>>();
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    const token = request.headers["x-api-key"] ?? request.headers.authorization?.replace(/^Bearer /, "");
    const holder = holders.get(String(token));
    if (!holder) return sendError(response, 401, "This token is not one that the gateway gave out.");
    const handling = handle(request, response, holder, reservations, options)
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
        isOnCloud: options.upstream.cloud !== undefined,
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
      holders.set(token, { role, client, limit, hold, step, listeners, requests, inFlight: 0 });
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
  reservations: Reservations,
  options: GatewayOptions,
): Promise<void> {
  const { role, client, limit, hold, requests } = holder;
  // Any other endpoint, such as batches, would spend money that the meter cannot see.
  const route = /^\/v1\/messages(\/count_tokens)?(\?|$)/.exec(request.url ?? "");
  if (request.method !== "POST" || !route)
    return sendError(response, 404, "The gateway serves only POST /v1/messages.");
  const isFree = route[1] !== undefined;

  const cut = new AbortController();
  requests.add(cut);
  response.on("close", () => response.writableEnded || cut.abort());
  try {
    const body = await text(request);
    const asked = readRequest(body);
    if (!asked) return sendError(response, 400, "The body must be JSON that names a model.");
    const mustWait = (): boolean => holder.inFlight >= MOST_IN_FLIGHT || (!isFree && !limit() && reservations.takeAll);
    // Nothing may be awaited between this and `reserve`, or two requests could both take the last of the money.
    while (mustWait()) await reservations.nextRelease(cut.signal);
    cut.signal.throwIfAborted();
    if (!isFree && hold?.()) return sendError(response, 402, "The harness has ended this turn.");
    const refusal = isFree ? undefined : limit();
    if (refusal) {
      client.failure = refusal;
      for (const listener of holder.listeners) listener(refusal);
      return sendError(response, 402, refusal.message);
    }
    const seconds = options.settings.stallTimeout;
    const isRegional = options.upstream.cloud?.isRegional(asked.model);
    const pricing: Pricing = (tokens) => priceOf(asked.model, options.settings.prices, tokens, isRegional);
    const meter = isFree ? undefined : meterFor(holder, asked, pricing, options);
    const release = reservations.reserve(() =>
      meter ? mostStillToPay(asked, meter, (tokens) => pricing(tokens).price) : 0,
    );
    holder.inFlight += 1;
    await forward({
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
    }).finally(() => {
      holder.inFlight -= 1;
      release();
    });
  } finally {
    requests.delete(cut);
  }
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
  asked: MessagesRequest,
  pricing: Pricing,
  { record, onFault, now }: GatewayOptions,
): Meter {
  const { model } = asked;
  const charge = (usage: Usage, isGuess: boolean): void => {
    const { price, estimated } = pricing(meter.promptTokens);
    try {
      record({ type: "spent", role, model, usage, usd: costOf(usage, price), estimated: estimated || isGuess, step });
    } catch (error) {
      onFault(error);
    }
  };
  const meter = new Meter({ ...asked, record: charge, now });
  return meter;
}
