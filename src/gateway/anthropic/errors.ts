import type { ServerResponse } from "node:http";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};
const BEDROCK_ERROR_TYPES = {
  400: "validationException",
  429: "throttlingException",
  503: "serviceUnavailableException",
};

/** An error inside a stream has no status of its own. */
export function statusOfError(type: string | undefined): number {
  const known = [ERROR_TYPES, BEDROCK_ERROR_TYPES].flatMap((types) => Object.entries(types));
  return Number(known.find(([, each]) => each === type)?.[0] ?? 500);
}

export interface ErrorExtras {
  retryAfter?: string;
  requestId?: string;
  /** Tells an SDK not to try again. */
  isFinal?: boolean;
}

/** Answers with an error in the form of the Messages API. */
export function sendError(
  response: ServerResponse,
  status: number,
  message: string,
  { retryAfter, requestId, isFinal = status === 402 }: ErrorExtras = {},
): void {
  response.writeHead(status, {
    "content-type": "application/json",
    ...(retryAfter ? { "retry-after": retryAfter } : isFinal && { "x-should-retry": "false" }),
    ...(requestId && { "request-id": requestId }),
  });
  const error = { type: ERROR_TYPES[status] ?? "api_error", message };
  response.end(JSON.stringify({ type: "error", error, request_id: requestId }));
}
