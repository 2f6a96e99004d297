import type { Rejection } from "../../domain/ports/model-failure.ts";

/** The newest model that an organisation with zero data retention may use. */
const WITHOUT_RETENTION = "claude-opus-5-5";

export function adviceOnConnection(message: string): string {
  return /certificate/i.test(message)
    ? "If it uses a private authority, name that certificate's file in NODE_EXTRA_CA_CERTS."
    : "Check the network and ANTHROPIC_BASE_URL, or the cloud's region.";
}

/** What the user must do about an answer that no retry would change. */
export function adviceOnRejection({ status, message, code, advice }: Rejection): string | undefined {
  if (status < 500 && /data[ _-](retention|sharing)|zero[ -]retention|\bZDR\b/i.test(message)) {
    return `This model needs data retention, which your organisation has switched off. Switch it on, or use a model that does without: --model ${WITHOUT_RETENTION}.`;
  }
  // It looks like any other rate limit, but lasts until the month ends.
  if (code === "enforced_spend_limit_reached" || (status === 429 && /reached your.* API usage limits/i.test(message))) {
    return "The account has reached its monthly spending limit. Raise that in the Claude Console, or wait for the next month.";
  }
  if (advice) return advice;
  if (status === 401) return "Set a valid key in ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN.";
  if (status === 403) return "Use a key that has permission for this model.";
  if (status === 402 || (status === 400 && /credit|billing|usage limit/i.test(message))) {
    return "Add credit to the account, or raise its spending limit.";
  }
  if (status === 404 || (status === 400 && /(unknown|invalid) model|model.*not (found|exist)/i.test(message))) {
    return "Check ANTHROPIC_BASE_URL, which ends before /v1, and the model's name; `resume --model ID` changes it.";
  }
  // llama.cpp calls these server errors, which would be retried for hours.
  if (status === 500 && /image input is not supported/i.test(message)) {
    return "The roles look at screenshots, so resume with a model that can see pictures.";
  }
  if (status === 500 && /jinja/i.test(message))
    return "Give the server a chat template that supports tools, and resume.";
  if (status === 400 && /max_(completion_)?tokens.*(too large|exceed|at most|less than)/i.test(message)) {
    return "Set outputLimit to what the server allows, and resume with that --config.";
  }
  if (status === 400 && /content filter/i.test(message)) return "The work so far is kept. Resume to try again.";
  if (status < 400) return "Set ANTHROPIC_BASE_URL to the service's final address: redirects are not followed.";
  return undefined;
}

/** Adds what the service's support will ask for. */
export function withRequestId(words: string, fault: { kind: string; requestId?: string }): string {
  return fault.requestId ? `${words} (request-id ${fault.requestId})` : words;
}
