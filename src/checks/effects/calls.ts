import { isRead } from "../../browser/engine/proxy.ts";
import { addressChanges } from "../../browser/read-only/addresses.ts";
import { type Call, cookiesSetBy, isHeartbeat } from "./traffic.ts";

const SIGN_IN_PATH = /\/(log|sign)[-_]?(in|on|out|off|up)\b|\/(o?auth\w*|token)\b/i;
const PASSWORD_FIELD = /(^|["&])\w*(password|passwd|passphrase)\w*["=]/i;
const TOKEN_FIELD = /"(access|auth|id|session)?_?(token|jwt)"\s*:/i;
const PASSING_COOKIE = /flash|message|notice|toast|[cx]srf/i;
const TELEMETRY_PATH = /\/(analytics|telemetry|metrics|beacon|heartbeat|ping|vitals)\b|\/(view|seen)$/i;
const GRAPHQL_QUERY = /"query"\s*:\s*"(\\n|\s)*(query\b|\{)/;
const REFUSAL = /"(ok|success)"\s*:\s*false|"errors?"\s*:\s*("[^"]|\{\s*"|\[\s*[^\s\]]|true)/;

const answerOf = ({ answer }: Call): string => answer?.toString("utf8", 0, 20_000) ?? "";

export function isRefused(call: Call): boolean {
  return call.isInjected || (call.status ?? 0) >= 400 || REFUSAL.test(answerOf(call));
}

/** Signing in, out or up. What that changes is who the browser is, so its answer alone may rightly show it. */
export function isSignIn(call: Call): boolean {
  if (isRead(call.method) || isRefused(call)) return false;
  const isNewOrEnded = ({ name, value }: { name: string; value: string }): boolean =>
    !PASSING_COOKIE.test(name) && (value === "" || !`; ${call.sentCookies}`.includes(`; ${name}=`));
  return (
    SIGN_IN_PATH.test(new URL(call.url).pathname) ||
    PASSWORD_FIELD.test(call.body) ||
    TOKEN_FIELD.test(answerOf(call)) ||
    cookiesSetBy(call).some(isNewOrEnded)
  );
}

/** Whether, from what is sent alone, it could change what the app keeps. */
export function mayWrite({ method, url, body }: Pick<Call, "method" | "url" | "body">): boolean {
  if (isRead(method) || method === "OPTIONS") return false;
  const isKeepAlive = (method === "WS" || url.includes("/socket.io/")) && isHeartbeat(body);
  return !isKeepAlive && !TELEMETRY_PATH.test(new URL(url).pathname) && !GRAPHQL_QUERY.test(body);
}

/** Whether it could have changed what the app keeps, and the app took it. */
export const isAcceptedWrite = (call: Call): boolean => mayWrite(call) && !isRefused(call) && !isSignIn(call);

/** A POST may only read. These say that they do more, whether or not the server then did. */
export function saysItWrites({ method, url, status }: Call): boolean {
  if (method === "WS") return false;
  return method !== "POST" || status === 201 || addressChanges(url, new URL(url).origin, true);
}

export const routeOf = ({ method, url }: Pick<Call, "method" | "url">): string => `${method} ${new URL(url).pathname}`;
