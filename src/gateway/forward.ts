import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import type { ModelFailure } from "../domain/ports/model-failure.ts";
import { messageOf } from "../domain/util/errors.ts";
import { errorMessageIn, errorTypeOf, inKnownWords, readWholeReply, StreamReader } from "./anthropic/reply.ts";
import type { Meter } from "./meter.ts";
import type { Upstream, UpstreamResponse } from "./upstream.ts";

export interface Forwarding {
  upstream: Upstream;
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer[];
  response: ServerResponse;
  /** Left out for a request that is free and brings no message. */
  meter?: Meter;
  /** How long a reply may bring no bytes at all, and how long only pings. */
  stall: { silentMs: number; pingsMs: number };
  /** Ends the request. The caller uses it when nobody wants the reply any more. */
  cut: AbortController;
  now(): number;
  /** Called before the caller can act on the reply. */
  onOutcome(failure: ModelFailure | undefined): void;
}

export function sendError(response: ServerResponse, status: number, message: string, retryAfter?: string): void {
  const retry = retryAfter ? { "retry-after": retryAfter } : status === 402 && { "x-should-retry": "false" };
  response.writeHead(status, { "content-type": "application/json", ...retry });
  response.end(JSON.stringify({ type: "error", error: { type: errorTypeOf(status), message } }));
}

/** Carries one request to the model and its reply back, metering it and cutting it off if it stalls. */
export async function forward(job: Forwarding): Promise<void> {
  const { upstream, response, stall, cut } = job;
  let stalled: ModelFailure | undefined;
  const watch = (ms: number): NodeJS.Timeout =>
    setTimeout(() => {
      stalled = { kind: "stall", message: `no content for ${ms / 1000} s` };
      cut.abort();
    }, ms);
  const silence = watch(stall.silentMs);
  const pingsOnly = watch(stall.pingsMs);
  const alive = (hasContent: boolean): void => {
    silence.refresh();
    if (hasContent) pingsOnly.refresh();
  };

  let answer: UpstreamResponse | undefined;
  try {
    answer = await upstream.send(job.path, { headers: job.headers, body: job.body, signal: cut.signal });
    const isStream = answer.statusCode === 200 && String(answer.headers["content-type"]).includes("event-stream");
    if (isStream && job.meter) await passStream(job, answer, job.meter, alive);
    else await passWhole(job, answer);
  } catch (error) {
    if (response.writableEnded) return;
    const message = upstream.redact(messageOf(error) || "the connection failed");
    const failure = stalled ?? { kind: answer ? "cut" : "unreachable", message };
    if (stalled || !cut.signal.aborted) job.onOutcome(failure);
    if (response.headersSent) response.destroy();
    else sendError(response, 502, failure.message);
  } finally {
    clearTimeout(silence);
    clearTimeout(pingsOnly);
    job.meter?.close();
  }
}

async function passStream(
  job: Forwarding,
  answer: UpstreamResponse,
  meter: Meter,
  alive: (hasContent: boolean) => void,
): Promise<void> {
  const { response } = job;
  const reader = new StreamReader(meter, job.upstream.redact);
  for await (const piece of answer.body) {
    // Reading on to the end lets the connection be used again.
    if (reader.isOver) continue;
    const { events, hasContent } = reader.feed(piece);
    alive(hasContent);
    if (reader.isOver) meter.close();
    else meter.keepUp();
    if (reader.isOver && reader.failure?.kind === "malformed") break;
    if (reader.isOver) job.onOutcome(reader.failure);
    if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
    if (reader.isOver) response.end(events);
    else response.write(events);
  }
  if (response.writableEnded) return;
  job.onOutcome(reader.failure);
  // A clean end would let half a reply pass for a whole one.
  response.destroy();
}

async function passWhole(
  { upstream, response, meter, now, onOutcome }: Forwarding,
  answer: UpstreamResponse,
): Promise<void> {
  const body = await answer.body.text();
  const status = answer.statusCode;
  if (status !== 200) {
    const retryAfter = answer.headers["retry-after"]?.toString();
    const message = inKnownWords(errorMessageIn(body, upstream.redact));
    onOutcome({ kind: "http", status, message, retryAt: retryTime(retryAfter, now()) });
    return sendError(response, status < 400 ? 502 : status, message, retryAfter);
  }
  const failure = meter && readWholeReply(body, meter, upstream.redact);
  meter?.close();
  onOutcome(failure);
  if (failure?.kind === "malformed") return sendError(response, 502, failure.message);
  response.writeHead(200, { "content-type": "application/json" }).end(body);
}

/** `retry-after` is a number of seconds or a date. */
function retryTime(retryAfter: string | undefined, now: number): number | undefined {
  if (!retryAfter) return undefined;
  const time = Number.isNaN(Number(retryAfter)) ? Date.parse(retryAfter) : now + Number(retryAfter) * 1000;
  return Number.isFinite(time) ? time : undefined;
}
