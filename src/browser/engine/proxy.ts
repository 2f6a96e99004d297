import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { Agent, createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { type AddressInfo, connect, type LookupFunction, type Socket, type TcpNetConnectOpts } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import type { PageNetwork } from "../../domain/ports/app.ts";
import { formatHost, hostOfUrl } from "../../domain/settings/hosts.ts";
import { digestOfAnswer } from "./digest.ts";
import { isPublicAddress, originFor, portOf } from "./origins.ts";

export interface ProxyRules {
  origins: readonly URL[];
  network?: PageNetwork | undefined;
  readOnly: boolean;
  onBlockedWrite(request: string): void;
  onBlockedAddress(address: string): void;
  onRefusedHost(host: string): void;
}

const PUBLIC_CONNECT_MS = 3000;
const LOOPBACK: LookupAddress[] = [
  { address: "127.0.0.1", family: 4 },
  { address: "::1", family: 6 },
];

export const isRead = (method: string): boolean => method === "GET" || method === "HEAD";

const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, "");

const only =
  (addresses: LookupAddress[]): LookupFunction =>
  (_host, _options, done) =>
    process.nextTick(done, null, addresses);

/** Browsers try both loopback addresses for `localhost`, whatever the hosts file says. */
function endpointOf(origin: URL) {
  const isLocal = /(^|\.)localhost$/.test(origin.hostname);
  return {
    host: hostOf(origin),
    port: portOf(origin),
    autoSelectFamily: true,
    ...(isLocal && { lookup: only(LOOPBACK) }),
  };
}

/** The one road out of a browser context. It sees every hop of a redirect, and workers and sockets too. */
export async function startProxy(rules: ProxyRules): Promise<{ url: string; close(): void }> {
  // A kept-alive connection would break when the app restarts.
  const agent = new Agent({ keepAlive: false });
  const sockets = new Set<Socket>();

  /** Where to connect for an address, if the page may reach it. */
  async function endpointFor(url: URL): Promise<TcpNetConnectOpts | undefined> {
    const host = hostOfUrl(url.href);
    const port = host && (await rules.network?.portFor(host));
    if (port) return endpointOf(new URL(`http://localhost:${port}`));
    const origin = originFor(url, rules.origins);
    if (origin) return endpointOf(origin);
    if (host && rules.network?.refuse) {
      rules.network.refuse(host);
      rules.onRefusedHost(formatHost(host));
    }
    return undefined;
  }

  async function forward(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { method = "GET", url: address = "" } = incoming;
    const url = URL.parse(address);
    const endpoint = url && (await endpointFor(url).catch(() => undefined));
    if (!endpoint || (rules.readOnly && !isRead(method))) {
      if (endpoint) rules.onBlockedWrite(`${method} ${address}`);
      else rules.onBlockedAddress(address);
      outgoing.destroy();
      return;
    }
    // What a Speculation-Rules header has the browser fetch ahead shows nowhere else.
    if (rules.readOnly && incoming.headers["sec-purpose"]?.includes("prefetch"))
      return void outgoing.writeHead(503).end();
    const { "proxy-connection": _, ...headers } = incoming.headers;
    const upstream = request({ ...endpoint, agent, method, headers, path: url.pathname + url.search });
    rules.network?.noteRequest?.({ method, url, headers, answer: digestOfAnswer(upstream) });
    upstream.on("response", (answer) => {
      try {
        outgoing.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders();
        pipeline(answer, outgoing, () => {});
      } catch {
        outgoing.destroy(); // The app's answer was not valid HTTP.
      }
    });
    upstream.on("error", () => outgoing.destroy());
    outgoing.on("close", () => upstream.destroy());
    if (incoming.socket.destroyed) upstream.destroy();
    incoming.pipe(upstream);
  }

  async function dial(authority: string): Promise<Socket> {
    const url = new URL(`http://${authority}`);
    const endpoint = await endpointFor(url);
    if (endpoint) return connect(endpoint);
    const addresses = portOf(url) === 443 && !rules.network?.refuse ? await lookup(hostOf(url), { all: true }) : [];
    if (addresses.length === 0 || !addresses.every(({ address }) => isPublicAddress(address))) {
      rules.onBlockedAddress(authority);
      throw new Error(`${authority} is not allowed`);
    }
    // Connects to the addresses that were judged, so a second look-up cannot swap them.
    const socket = connect({ ...endpointOf(url), lookup: only(addresses), timeout: PUBLIC_CONNECT_MS });
    return socket.once("timeout", () => socket.connecting && socket.destroy(new Error("timed out")));
  }

  async function tunnel({ url: authority = "" }: IncomingMessage, client: Duplex): Promise<void> {
    client.on("error", () => {});
    const upstream = await dial(authority);
    client.on("close", () => upstream.destroy());
    await once(upstream, "connect");
    client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    pipeline(upstream, client, () => {});
    if (rules.network) client.once("data", (opening) => noteTunnel(authority, String(opening)));
    if (rules.readOnly)
      pipeline(
        client,
        (chunks) => withoutSocketSends(chunks, authority),
        upstream,
        () => {},
      );
    else pipeline(client, upstream, () => {});
  }

  function noteTunnel(authority: string, opening: string): void {
    // A development server speaks only when the code is edited.
    if (/^sec-websocket-protocol: vite-hmr/im.test(opening)) return;
    rules.network?.noteRequest?.({ method: "CONNECT", url: new URL(`http://${authority}`), headers: {} });
  }

  async function* withoutSocketSends(chunks: AsyncIterable<Buffer>, authority: string): AsyncIterable<Buffer> {
    let isWebSocket = false;
    for await (const chunk of chunks) {
      const isControlFrame = Boolean(chunk.readUInt8(0) & 0x08);
      if (!isWebSocket) yield chunk;
      else if (!isControlFrame) rules.onBlockedWrite(`WebSocket message to ${authority}`);
      isWebSocket ||= /^upgrade: websocket/im.test(chunk.toString("latin1"));
    }
  }

  const server = createServer({ requestTimeout: 0, maxHeaderSize: 256 * 1024 }, forward)
    .on("connect", (incoming, client) => tunnel(incoming, client).catch(() => client.destroy()))
    .on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
