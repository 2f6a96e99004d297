import { createParser, type EventSourceMessage } from "eventsource-parser";
import { z } from "zod";
import type { ModelFailure } from "../../domain/ports/model-failure.ts";
import { oneLine } from "../../domain/util/text.ts";
import { type Meter, WireUsage } from "../meter.ts";

const ApiError = z.object({ error: z.object({ type: z.string().optional(), message: z.string() }) });

const Block = z.object({ type: z.string(), text: z.string().optional() });

const Message = z.object({
  content: z.array(Block),
  stop_reason: z.string().nullish(),
  usage: WireUsage.nullish(),
});

const StreamEvent = z.object({
  type: z.string(),
  message: z.object({ usage: WireUsage.nullish() }).optional(),
  content_block: Block.optional(),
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

type Redact = (text: string) => string;

export function errorTypeOf(status: number): string {
  return Object.keys(STATUS_OF_ERROR).find((type) => STATUS_OF_ERROR[type] === status) ?? "api_error";
}

export function parseJson<Schema extends z.ZodType>(text: string, schema: Schema): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function errorMessageIn(body: string, redact: Redact): string {
  return oneLine(redact(parseJson(body, ApiError)?.error.message ?? body), 500);
}

/** The SDK compacts only when it hears the Anthropic API's own words for a full context. */
export function inKnownWords(message: string): string {
  const isTooLong = /exceeds? the (available|maximum|model's) context|maximum context length|context.length.exceeded/i;
  return isTooLong.test(message) ? `prompt is too long: ${message}` : message;
}

function saysSomething({ type, text }: z.infer<typeof Block>): boolean {
  return type === "text" ? Boolean(text?.trim()) : !type.endsWith("thinking");
}

function flawInWholeReply(stopReason: unknown, hasSubstance: boolean): ModelFailure | undefined {
  if (stopReason === "refusal") return { kind: "refusal", message: "the model declined to go on" };
  if (stopReason === "max_tokens") return { kind: "overlong", message: "replies keep running into the output limit" };
  return hasSubstance ? undefined : { kind: "empty", message: "the reply was empty" };
}

function malformed(text: string): ModelFailure {
  return { kind: "malformed", message: `the reply was not a message: ${oneLine(text, 120) || "it was empty"}` };
}

/** Meters a reply that came in one piece, and says what is wrong with it, if anything. */
export function readWholeReply(body: string, meter: Meter, redact: Redact): ModelFailure | undefined {
  const message = parseJson(body, Message);
  if (!message) return malformed(redact(body));
  meter.streamed(body.length);
  meter.report(message.usage ?? {}, true);
  return flawInWholeReply(message.stop_reason, message.content.some(saysSomething));
}

/** Follows a streamed reply as it passes through. How the network splits it changes nothing. */
export class StreamReader {
  /** Whether the reply is over, well or badly, whatever the connection does next. */
  isOver = false;
  /** What is wrong with the reply if it ends here. */
  failure: ModelFailure | undefined = malformed("");
  readonly #parser = createParser({ onEvent: (event) => this.#onEvent(event) });
  readonly #decoder = new TextDecoder();
  readonly #meter: Meter;
  readonly #redact: Redact;
  #fed = { events: "", hasContent: false };
  #hasSubstance = false;
  #stopReason: unknown;

  constructor(meter: Meter, redact: Redact) {
    this.#meter = meter;
    this.#redact = redact;
  }

  /** Returns the events that this piece completed, fit to pass on, and whether any was more than a ping. */
  feed(piece: Uint8Array): { events: string; hasContent: boolean } {
    this.#fed = { events: "", hasContent: false };
    this.#parser.feed(this.#decoder.decode(piece, { stream: true }));
    return this.#fed;
  }

  #onEvent({ event: name, data }: EventSourceMessage): void {
    if (this.isOver || (name === "ping" && !data)) return;
    const event = parseJson(data, StreamEvent);
    if (!event) {
      this.#end(malformed(this.#redact(data)));
      return;
    }
    // Only errors are searched for the key: a reply must reach the agent as the model wrote it.
    const passed = event.error ? this.#redact(data) : data;
    this.#fed.events += `event: ${name ?? event.type}\ndata: ${passed.replaceAll("\n", "\ndata: ")}\n\n`;
    if (event.type === "ping") return;
    this.#fed.hasContent = true;
    this.failure = { kind: "cut", message: "the reply broke off" };

    if (event.message?.usage) this.#meter.report(event.message.usage, false);
    if (event.usage) this.#meter.report(event.usage, true);
    const { text, partial_json, thinking, stop_reason } = event.delta ?? {};
    this.#meter.streamed(String(text ?? partial_json ?? thinking ?? "").length);
    this.#hasSubstance ||= saysSomething(event.content_block ?? { type: "text", text: String(text ?? "") });
    this.#stopReason ??= stop_reason;

    if (event.type === "message_stop") this.#end(flawInWholeReply(this.#stopReason, this.#hasSubstance));
    if (event.error) {
      const status = STATUS_OF_ERROR[event.error.type ?? ""] ?? 500;
      this.#end({ kind: "http", status, message: oneLine(this.#redact(event.error.message), 500) });
    }
  }

  #end(failure: ModelFailure | undefined): void {
    this.isOver = true;
    this.failure = failure;
  }
}
