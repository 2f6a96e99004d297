import type { IncomingHttpHeaders } from "node:http";
import { type Dispatcher, EnvHttpProxyAgent, request } from "undici";
import { UsageError } from "../domain/errors.ts";

/** The model service. This is the only object that holds the user's key. */
export interface Upstream {
  send(path: string, init: { headers: IncomingHttpHeaders; body: Buffer; signal: AbortSignal }): Promise<Answer>;
  /** Removes the key from a text, such as an error that quotes it. */
  redact(text: string): string;
  close(): Promise<void>;
}
export type Answer = Dispatcher.ResponseData;

const FORWARDED =
  /^(accept|content-type|user-agent|anthropic-(beta|version)|x-(app|claude-.*|stainless-.*|whetstone-role))$/;

export function openUpstream(env: NodeJS.ProcessEnv): Upstream {
  const key = credential(env, "ANTHROPIC_API_KEY");
  const token = credential(env, "ANTHROPIC_AUTH_TOKEN");
  if (!key && !token) {
    throw new UsageError(
      "There is no model key. Set ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN. To look around without one: whetstone demo",
    );
  }
  const base = baseUrl(env.ANTHROPIC_BASE_URL?.trim() || "https://api.anthropic.com");
  const own = { ...(key && { "x-api-key": key }), ...(token && { authorization: `Bearer ${token}` }) };
  // The gateway keeps its own watch for stalls, and a healthy reply can outlast any fixed timeout.
  const dispatcher = new EnvHttpProxyAgent({
    headersTimeout: 0,
    bodyTimeout: 0,
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? "",
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? "",
    noProxy: isLoopback(base) ? "*" : (env.no_proxy ?? env.NO_PROXY ?? ""),
  });
  return {
    send(path, { headers, body, signal }) {
      const forwarded = Object.fromEntries(Object.entries(headers).filter(([name]) => FORWARDED.test(name)));
      const url = base.href.replace(/\/+$/, "") + path;
      return request(url, { method: "POST", headers: { ...forwarded, ...own }, body, signal, dispatcher });
    },
    redact: (text) =>
      [key, token].reduce<string>((rest, secret) => (secret ? rest.replaceAll(secret, "[key]") : rest), text),
    close: () => dispatcher.destroy(),
  };
}

function credential(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const value = env[name]?.trim();
  if (value && !/^[\x20-\x7e]+$/.test(value))
    throw new UsageError(`${name} holds a character that no key has. Paste it again.`);
  return value;
}

function baseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new UsageError("ANTHROPIC_BASE_URL must be a URL that starts with https:// or http://.");
}

function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
