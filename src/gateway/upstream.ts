import { readFileSync } from "node:fs";
import type { IncomingHttpHeaders } from "node:http";
import { Readable } from "node:stream";
import { rootCertificates } from "node:tls";
import { EnvHttpProxyAgent, request } from "undici";
import type { Rejection } from "../domain/ports/model-failure.ts";
import { messageOf, UsageError } from "../domain/util/errors.ts";
import { Mask } from "../domain/util/secrets.ts";

/** The model service. This is the only object that holds the user's key. */
export interface Upstream {
  send(
    path: string,
    init: { headers: IncomingHttpHeaders; body: Buffer[]; signal: AbortSignal },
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
  const custom = customHeaders(env.ANTHROPIC_CUSTOM_HEADERS ?? "");
  const own = { ...(key && { "x-api-key": key }), ...(token && { authorization: `Bearer ${token}` }), ...custom };
  const given = [...Object.values(custom), ...base.searchParams.values()];
  const keys = new Mask().addKeys("key", [key, token, ...given.map((value) => value.replace(/^(Bearer|Basic) /, ""))]);
  const tls = { ca: authorities(env) };
  const proxy = isLoopback(base) ? "" : proxyFor(base, env);
  // The gateway keeps its own watch for stalls, and a healthy reply can outlast any fixed timeout.
  const dispatcher = new EnvHttpProxyAgent({
    headersTimeout: 0,
    bodyTimeout: 0,
    httpProxy: proxy,
    httpsProxy: proxy,
    noProxy: env.no_proxy ?? env.NO_PROXY ?? "",
    connect: tls,
    requestTls: tls,
    proxyTls: tls,
  });
  return {
    send(path, { headers, body, signal }) {
      const forwarded = Object.fromEntries(Object.entries(headers).filter(([name]) => FORWARDED.test(name)));
      const url = new URL(base.origin + base.pathname.replace(/\/+$/, "") + path);
      for (const [name, value] of base.searchParams) url.searchParams.set(name, value);
      // The agent's requests depend on the betas that it names, so the user's are added to them.
      const betas = [forwarded["anthropic-beta"], custom["anthropic-beta"]].filter(Boolean).join(",");
      const length = String(body.reduce((bytes, piece) => bytes + piece.length, 0));
      const all = { ...forwarded, ...own, "content-length": length, ...(betas && { "anthropic-beta": betas }) };
      return request(url, { method: "POST", headers: all, body: Readable.from(body), signal, dispatcher });
    },
    redact: (text) => keys.text(text),
    close: () => dispatcher.destroy(),
  };
}

function customHeaders(text: string): Record<string, string> {
  const lines = text.split("\n").map((line) => line.trim());
  return Object.fromEntries(
    lines.filter(Boolean).map((line, index) => {
      const [, name, value] = /^([\w!#$%&'*+.^`|~-]+)\s*:\s*([\x20-\x7e]*)$/.exec(line) ?? [];
      // The line may hold a secret, so the error does not quote it.
      if (!name) throw new UsageError(`Line ${index + 1} of ANTHROPIC_CUSTOM_HEADERS is not "Name: value" in ASCII.`);
      return [name.toLowerCase(), value ?? ""];
    }),
  );
}

/** Node reads the first of these only as it starts, and the second not at all. */
function authorities(env: NodeJS.ProcessEnv): string[] | undefined {
  const added = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"].flatMap((name) => {
    try {
      return env[name] ? [readFileSync(env[name], "utf8")] : [];
    } catch (error) {
      throw new UsageError(`${name} names a file that cannot be read: ${messageOf(error)}`);
    }
  });
  return added.length > 0 ? [...rootCertificates, ...added] : undefined;
}

function proxyFor({ protocol }: URL, env: NodeJS.ProcessEnv): string {
  const names = [...(protocol === "https:" ? ["https_proxy", "HTTPS_PROXY"] : []), "http_proxy", "HTTP_PROXY"];
  const name = names.find((each) => env[each]?.trim());
  if (!name) return "";
  const address = String(env[name]).trim();
  const url = address.includes("://") ? address : `http://${address}`;
  if (URL.canParse(url)) return url;
  throw new UsageError(`${name} must be the address of a proxy, such as http://proxy.example:3128.`);
}

function credential(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const value = env[name]?.trim();
  if (value && !/^[\x20-\x7e]+$/.test(value))
    throw new UsageError(`${name} holds a character that no key has. Paste it again.`);
  return value;
}

function baseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.username || url?.password) {
    throw new UsageError(
      'ANTHROPIC_BASE_URL holds a user name or a password. Put "Authorization: Basic ..." in ANTHROPIC_CUSTOM_HEADERS instead.',
    );
  }
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new UsageError("ANTHROPIC_BASE_URL must be a URL that starts with https:// or http://.");
}

function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
