import { type ClientRequest, createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { isIP, type Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { connect as connectTls } from "node:tls";
import { formatHost, type Host, hostOfUrl, parseHost, refusalNotice } from "../../domain/settings/hosts.ts";
import { messageOf } from "../../domain/util/errors.ts";
import type { Environment } from "../environment.ts";
import type { Filter } from "./filter.ts";
import { HostRefused } from "./outside.ts";
import { join } from "./sockets.ts";
import { requestToProxy } from "./user-proxy.ts";

/** Sends the usual tools to the filtering proxy, in place of any that the user has. `exempt` hosts need none. */
export function proxyEnvironment(port: number, exempt: string[] = []): Environment {
  const [url, direct] = [`http://127.0.0.1:${port}`, ["localhost,127.0.0.1,::1,0.0.0.0", ...exempt].join()];
  const usual = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: direct };
  return {
    ...usual,
    ...Object.fromEntries(Object.entries(usual).map(([name, value]) => [name.toLowerCase(), value])),
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
  };
}

/** An HTTP proxy that reaches only what the filter allows. Returns what to call with each connection to it. */
export function filteringProxy(filter: Filter): (client: Socket) => void {
  async function send(host: Required<Host>, url: URL, incoming: IncomingMessage): Promise<ClientRequest> {
    const { "proxy-connection": _, "proxy-authorization": __, ...given } = incoming.headers;
    // The client's own Host header could name another site on the same server.
    const options = { method: incoming.method, headers: { ...given, host: url.host } };
    const [isTls, path] = [url.protocol === "https:", url.pathname + url.search];
    const proxy = !isTls && filter.allows(host) && filter.outside.proxyFor(host, false);
    if (proxy) return requestToProxy(proxy, { ...options, path: url.origin + path });
    const socket = await filter.connect(host, isTls);
    // Some clients, such as axios, leave TLS to the proxy.
    const identity = { host: host.name, ...(!isIP(host.name) && { servername: host.name }) };
    return request({
      ...options,
      path,
      createConnection: () => (isTls ? connectTls({ socket, ...identity }) : socket),
    });
  }

  async function forward(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const host = hostOfUrl(incoming.url ?? "");
    if (!host) return void outgoing.writeHead(400).end("This is a proxy. Ask it for a whole URL.\n");
    const fail = (error: unknown): void => {
      if (outgoing.headersSent) return void outgoing.destroy();
      const { status, reason, text } = failure(host, error);
      outgoing.writeHead(status, reason, { "content-type": "text/plain" }).end(text);
    };
    try {
      const upstream = await send(host, new URL(incoming.url ?? ""), incoming);
      upstream.on("error", fail).on("response", (answer) => {
        try {
          outgoing.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders();
          pipeline(answer, outgoing, () => {});
        } catch {
          outgoing.destroy(); // The answer was not valid HTTP.
        }
      });
      outgoing.on("close", () => upstream.destroy());
      if (incoming.socket.destroyed) upstream.destroy();
      incoming.pipe(upstream);
    } catch (error) {
      fail(error);
    }
  }

  async function tunnel({ url = "" }: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const { name, port } = parseHost(url) ?? {};
    if (!name || !port) return void client.end("HTTP/1.1 400 Bad Request\r\n\r\n");
    try {
      const upstream = await filter.connect({ name, port });
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      upstream.write(head);
      join(client, upstream);
    } catch (error) {
      const { status, reason, text } = failure({ name, port }, error);
      client.resume().end(`HTTP/1.1 ${status} ${reason}\r\ncontent-length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
    }
  }

  const server = createServer({ requestTimeout: 0 }, forward).on("connect", tunnel);
  return (client) => void server.emit("connection", client);
}

/** Many clients show only the status line, so its reason says who refused. */
function failure(host: Host, error: unknown): { status: number; reason: string; text: string } {
  return error instanceof HostRefused
    ? { status: 403, reason: "Refused by Whetstone's sandbox", text: `${refusalNotice([formatHost(host)])}\n` }
    : { status: 502, reason: "Bad Gateway", text: `${formatHost(host)} is allowed, but failed: ${messageOf(error)}\n` };
}
