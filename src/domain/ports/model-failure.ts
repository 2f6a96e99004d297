/** Why a request to the model brought no usable reply, as the gateway saw it on the wire. */
export type ModelFailure =
  | { kind: "http"; status: number; message: string; retryAt?: number }
  | { kind: "unreachable" | "cut" | "stall" | "malformed"; message: string }
  // These replies arrive whole, and are still no answer. An `overlong` one ran into `max_tokens`.
  | { kind: "refusal" | "empty" | "overlong"; message: string }
  | Limit;

/** The gateway turned the request away. At `reserve` there is still money, but only for QA. */
export interface Limit {
  kind: "cap" | "reserve";
  message: string;
}
