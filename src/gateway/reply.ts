import { createParser } from "eventsource-parser";
import { z } from "zod";
import type { Failure } from "../domain/failure.ts";
import { oneLine } from "../domain/text.ts";
import { type Meter, WireUsage } from "./meter.ts";

const ApiError = z.object({ error: z.object({ type: z.string().optional(), message: z.string() }) });

const Message = z.object({
  content: z.array(z.unknown()),
  stop_reason: z.string().nullish(),
  usage: WireUsage.nullish(),
});

const StreamEvent = z.object({
  type: z.string(),
  message: z.object({ usage: WireUsage.nullish() }).optional(),
  delta: z.record(z.string(), z.unknown()).optional(),
  usage: WireUsage.nullish(),
  error: ApiError.shape.error.optional(),
});

/** An error inside a stream has no status of its own. */
const STATUS_OF_ERROR: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
  overloaded_error: 529,
};

const REFUSAL: Failure = { kind: "refusal", message: "the model declined to go on" };

function parseJson<Schema extends z.ZodType>(text: string, schema: Schema): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function errorMessageIn(body: string): string {
  return oneLine(parseJson(body, ApiError)?.error.message ?? body, 500);
}

/** Meters a reply that came in one piece, and says what is wrong with it, if anything. */
export function readWholeReply(body: string, meter: Meter): Failure | undefined {
  const message = parseJson(body, Message);
  if (!message)
    return { kind: "malformed", message: `the reply was not a message: ${oneLine(body, 120) || "it was empty"}` };
  meter.report(message.usage ?? {}, true);
  return message.stop_reason === "refusal" ? REFUSAL : undefined;
}

/** Follows a streamed reply as it passes through. */
export class StreamReader {
  readonly #parser = createParser({ onEvent: ({ data }) => this.#onEvent(data) });
  readonly #decoder = new TextDecoder();
  readonly #meter: Meter;
  #contentEvents = 0;
  #complete = false;
  #failure?: Failure;

  constructor(meter: Meter) {
    this.#meter = meter;
  }

  /** Returns whether the piece held anything but pings. */
  feed(piece: Uint8Array): boolean {
    const before = this.#contentEvents;
    this.#parser.feed(this.#decoder.decode(piece, { stream: true }));
    return this.#contentEvents > before;
  }

  /** Whether the reply is over, well or badly, whatever the connection does next. */
  get isOver(): boolean {
    return this.#complete || this.#failure?.kind === "http";
  }

  /** What is wrong with the reply if it ends here. */
  get failure(): Failure | undefined {
    if (this.#failure || this.#complete) return this.#failure;
    return this.#contentEvents > 0
      ? { kind: "cut", message: "the reply broke off" }
      : { kind: "malformed", message: "the reply was empty" };
  }

  #onEvent(data: string): void {
    const event = parseJson(data, StreamEvent);
    if (!event) {
      if (!this.#complete) this.#failure = { kind: "malformed", message: `the reply held ${oneLine(data, 120)}` };
      return;
    }
    if (event.type !== "ping") this.#contentEvents += 1;
    if (event.message?.usage) this.#meter.report(event.message.usage, false);
    if (event.usage) this.#meter.report(event.usage, true);
    const { text, partial_json, thinking, stop_reason } = event.delta ?? {};
    this.#meter.streamed(String(text ?? partial_json ?? thinking ?? "").length);
    if (stop_reason === "refusal") this.#failure = REFUSAL;
    if (event.type === "message_stop") this.#complete = true;
    if (event.error) {
      const status = STATUS_OF_ERROR[event.error.type ?? ""] ?? 500;
      this.#failure = { kind: "http", status, message: oneLine(event.error.message, 500) };
    }
  }
}
