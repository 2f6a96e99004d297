/** Why a request to the model brought no usable reply, as the gateway saw it on the wire. */
export type ModelFailure = (ServiceFailure & { requestId?: string }) | Limit;

export type ServiceFailure =
  | Rejection
  | { kind: "unreachable" | "cut" | "stall" | "malformed"; message: string }
  // These replies arrive whole, and are still no answer. An `overlong` one ran into `max_tokens`.
  | { kind: "empty" | "overlong"; message: string }
  | { kind: "refusal"; message: string; category?: string };

/** The service answered with an error. */
export interface Rejection {
  kind: "http";
  status: number;
  message: string;
  /** The service's own name for the cause. */
  code?: string;
  retryAt?: number;
  /** What the user must do, where the cause is particular to their cloud. */
  advice?: string;
}

/** The gateway turned the request away. At `reserve` there is still money, but only for QA. */
export interface Limit {
  kind: "cap" | "reserve";
  message: string;
}
