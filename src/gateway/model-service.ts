import type { IncomingHttpHeaders } from "node:http";
import type { Rejection } from "../domain/ports/model-failure.ts";

/** The model service. This is the only object that holds the user's key. */
export interface Upstream {
  send(
    path: string,
    init: { headers: IncomingHttpHeaders; body: string; signal: AbortSignal },
  ): Promise<UpstreamResponse>;
  /** Removes the key from a text, such as an error that quotes it. */
  redact(text: string): string;
  close(): Promise<void>;
  cloud?: Cloud;
}

export interface UpstreamResponse {
  statusCode: number;
  headers: IncomingHttpHeaders;
  body: AsyncIterable<Uint8Array>;
}

/** What sets Bedrock or Vertex apart from the Anthropic API. */
export interface Cloud {
  /** Whether requests for this model stay in one region, which costs more. */
  isRegional(model: string): boolean;
  /** What the user must do about an error that no retry would change. */
  adviceOn(rejection: Rejection): string | undefined;
}
