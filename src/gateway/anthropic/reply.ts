import { createParser, type EventSourceMessage } from "eventsource-parser";
import { z } from "zod";
import type { Rejection, ServiceFailure } from "../../domain/ports/model-failure.ts";
import { parseJson } from "../../domain/util/json.ts";
import { oneLine } from "../../domain/util/text.ts";
import { type Meter, WireUsage } from "../meter.ts";
import { statusOfError } from "./errors.ts";

const ApiError = z.object({
  type: z.string().optional(),
  message: z.string(),
  details: z.object({ error_code: z.string() }).optional().catch(undefined),
});
const Wrapped = z.object({ error: ApiError }).transform(({ error }) => error);
/** Vertex puts the error of a stream in a list, and Bedrock sends a bare message. */
const ErrorBody = z.union([Wrapped, z.tuple([Wrapped]).transform(([error]) => error), ApiError]);

const StopDetails = z.object({ category: z.string().nullish() }).nullish().catch(undefined);

const Block = z.object({ type: z.string(), text: z.string().optional() });

const Message = z.object({
  content: z.array(Block),
  stop_reason: z.string().nullish(),
  stop_details: StopDetails,
  usage: WireUsage.nullish(),
});

const StreamEvent = z.object({
  type: z.string(),
  message: z.object({ usage: WireUsage.nullish() }).optional(),
  content_block: Block.optional(),
  delta: z.record(z.string(), z.unknown()).optional(),
  usage: WireUsage.nullish(),
  error: ApiError.optional(),
});

type Stop = { stop_reason?: unknown; stop_details?: unknown };
type Redact = (text: string) => string;

export function readRejection(status: number, body: string, redact: Redact): Rejection {
  return rejectionOf(status, parseJson(body, ErrorBody) ?? { message: body }, redact);
}

function rejectionOf(status: number, { message, details }: z.infer<typeof ApiError>, redact: Redact): Rejection {
  return { kind: "http", status, message: inKnownWords(oneLine(redact(message), 500)), code: details?.error_code };
}

/** The SDK compacts only when it hears the Anthropic API's own words for a full context. */
function inKnownWords(message: string): string {
  const isTooLong =
    /exceeds? the (available|maximum|model's) context|maximum context length|context.length.exceeded|input is too long/i;
  return isTooLong.test(message) ? `prompt is too long: ${message}` : message;
}

function saysSomething({ type, text }: z.infer<typeof Block>): boolean {
  return type === "text" ? Boolean(text?.trim()) : !type.endsWith("thinking");
}

function flawInWholeReply({ stop_reason, stop_details }: Stop, hasSubstance: boolean): ServiceFailure | undefined {
  if (stop_reason === "refusal") {
    const category = oneLine(StopDetails.parse(stop_details)?.category ?? "", 60) || undefined;
    return { kind: "refusal", message: "the model declined to go on", category };
  }
  if (stop_reason === "max_tokens") return { kind: "overlong", message: "replies keep running into the output limit" };
  return hasSubstance ? undefined : { kind: "empty", message: "the reply was empty" };
}

function malformed(text: string): ServiceFailure {
  return { kind: "malformed", message: `the reply was not a message: ${oneLine(text, 120) || "it was empty"}` };
}

/** Meters a reply that came in one piece, and says what is wrong with it, if anything. */
export function readWholeReply(body: string, meter: Meter, redact: Redact): ServiceFailure | undefined {
  const message = parseJson(body, Message);
  if (!message) return malformed(redact(body));
  meter.streamed(body.length);
  meter.report(message.usage ?? {}, true);
  return flawInWholeReply(message, message.content.some(saysSomething));
}

/** Follows a streamed reply as it passes through. How the network splits it changes nothing. */
export class StreamReader {
  /** Whether the reply is over, well or badly, whatever the connection does next. */
  isOver = false;
  /** What is wrong with the reply if it ends here. */
  failure: ServiceFailure | undefined = malformed("");
  readonly #parser = createParser({ onEvent: (event) => this.#onEvent(event) });
  readonly #decoder = new TextDecoder();
  readonly #meter: Meter;
  readonly #redact: Redact;
  #fed = { events: "", hasContent: false };
  #hasSubstance = false;
  #stop: Stop = {};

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
    const { text, partial_json, thinking, estimated_tokens, stop_reason, stop_details } = event.delta ?? {};
    this.#meter.streamed(String(text ?? partial_json ?? thinking ?? "").length);
    if (typeof estimated_tokens === "number") this.#meter.thought(estimated_tokens);
    if (event.content_block?.type === "thinking") this.#meter.beginThinking();
    if (event.type === "content_block_stop") this.#meter.endThinking();
    this.#hasSubstance ||= saysSomething(event.content_block ?? { type: "text", text: String(text ?? "") });
    if (stop_reason) this.#stop = { stop_reason, stop_details };

    if (event.type === "message_stop") this.#end(flawInWholeReply(this.#stop, this.#hasSubstance));
    if (event.error) this.#end(rejectionOf(statusOfError(event.error.type), event.error, this.#redact));
  }

  #end(failure: ServiceFailure | undefined): void {
    this.isOver = true;
    this.failure = failure;
  }
}
