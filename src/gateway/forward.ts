import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import type { ModelFailure, ServiceFailure } from "../domain/ports/model-failure.ts";
import { messageOf } from "../domain/util/errors.ts";
import { sendError } from "./anthropic/errors.ts";
import { readRejection, readWholeReply, StreamReader } from "./anthropic/reply.ts";
import type { Meter } from "./meter.ts";
import type { Upstream, UpstreamResponse } from "./model-service.ts";

export interface Forwarding {
  upstream: Upstream;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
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

/** Carries one request to the model and its reply back, metering it and cutting it off if it stalls. */
export async function forward(job: Forwarding): Promise<void> {
  const { upstream, response, stall, cut } = job;
  let stalled: ServiceFailure | undefined;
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
    if (stalled || !cut.signal.aborted) report(job, answer, failure);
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
    if (reader.isOver) report(job, answer, reader.failure);
    if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
    if (reader.isOver) response.end(events);
    else response.write(events);
  }
  if (response.writableEnded) return;
  report(job, answer, reader.failure);
  // A clean end would let half a reply pass for a whole one.
  response.destroy();
}

async function passWhole(job: Forwarding, answer: UpstreamResponse): Promise<void> {
  const { upstream, response, meter } = job;
  const body = await text(answer.body);
  const status = answer.statusCode;
  if (status !== 200) {
    const retryAfter = answer.headers["retry-after"]?.toString();
    const rejection = readRejection(status, body, upstream.redact);
    report(job, answer, { ...rejection, retryAt: retryTime(retryAfter, job.now()) });
    const extras = { retryAfter, requestId: requestIdOf(answer) };
    return sendError(response, status < 400 ? 502 : status, rejection.message, extras);
  }
  const failure = meter && readWholeReply(body, meter, upstream.redact);
  meter?.close();
  report(job, answer, failure);
  if (failure?.kind === "malformed") return sendError(response, 502, failure.message);
  response.writeHead(200, { "content-type": "application/json" }).end(body);
}

function report(job: Forwarding, answer: UpstreamResponse | undefined, failure: ServiceFailure | undefined): void {
  const advice = failure?.kind === "http" && job.upstream.cloud?.adviceOn(failure);
  job.onOutcome(failure && { ...failure, ...(advice && { advice }), requestId: requestIdOf(answer) });
}

/** What the service's support asks for. */
function requestIdOf(answer: UpstreamResponse | undefined): string | undefined {
  const id = String(answer?.headers["request-id"] ?? answer?.headers["x-amzn-requestid"] ?? "");
  return /^[\w-]{1,100}$/.test(id) ? id : undefined;
}

/** `retry-after` is a number of seconds or a date. */
function retryTime(retryAfter: string | undefined, now: number): number | undefined {
  if (!retryAfter) return undefined;
  const time = Number.isNaN(Number(retryAfter)) ? Date.parse(retryAfter) : now + Number(retryAfter) * 1000;
  return Number.isFinite(time) ? time : undefined;
}
