import { readFileSync } from "node:fs";
import { rootCertificates } from "node:tls";
import { type Dispatcher, EnvHttpProxyAgent } from "undici";
import { messageOf, UsageError } from "../domain/util/errors.ts";

export interface Connections {
  to(url: URL): Dispatcher;
  close(): Promise<void>;
}

/** The way out of this machine, through the user's proxy and with their authorities. */
export function openConnections(env: NodeJS.ProcessEnv): Connections {
  const tls = { ca: authorities(env) };
  const byProxy = new Map<string, Dispatcher>();
  return {
    to(url) {
      const proxy = isLoopback(url) ? "" : proxyFor(url, env);
      // The gateway keeps its own watch for stalls, and a healthy reply can outlast any fixed timeout.
      const dispatcher =
        byProxy.get(proxy) ??
        new EnvHttpProxyAgent({
          headersTimeout: 0,
          bodyTimeout: 0,
          httpProxy: proxy,
          httpsProxy: proxy,
          noProxy: env.no_proxy ?? env.NO_PROXY ?? "",
          connect: tls,
          requestTls: tls,
          proxyTls: tls,
        });
      byProxy.set(proxy, dispatcher);
      return dispatcher;
    },
    async close() {
      await Promise.all([...byProxy.values()].map((dispatcher) => dispatcher.destroy()));
    },
  };
}

export function customHeaders(env: NodeJS.ProcessEnv): Record<string, string> {
  const lines = (env.ANTHROPIC_CUSTOM_HEADERS ?? "").split("\n").map((line) => line.trim());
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

export function credential(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const value = env[name]?.trim();
  if (value && !/^[\x20-\x7e]+$/.test(value))
    throw new UsageError(`${name} holds a character that no key has. Paste it again.`);
  return value;
}

export function baseUrl(env: NodeJS.ProcessEnv, name: string): URL | undefined {
  const text = env[name]?.trim();
  if (!text) return undefined;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.username || url?.password) {
    throw new UsageError(
      `${name} holds a user name or a password. Put "Authorization: Basic ..." in ANTHROPIC_CUSTOM_HEADERS instead.`,
    );
  }
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new UsageError(`${name} must be a URL that starts with https:// or http://.`);
}

function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
