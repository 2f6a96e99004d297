import { once } from "node:events";
import { request as httpRequest, type IncomingMessage, type RequestOptions } from "node:http";
import { request as httpsRequest } from "node:https";
import type { Socket } from "node:net";
import { unescape as decode } from "node:querystring";
import ipaddr from "ipaddr.js";
import { formatHost, type Host, parseHost } from "../../domain/settings/hosts.ts";

/** The proxy that the user's settings name for a host, if any. It may hold a password. */
export function userProxyFor(host: Required<Host>, isTls: boolean, user: NodeJS.ProcessEnv): URL | undefined {
  const exceptions = (user.no_proxy ?? user.NO_PROXY ?? "").split(/[\s,]+/).filter(Boolean);
  if (/^(localhost|127\.[\d.]+)$/.test(host.name) || exceptions.some((exception) => covers(exception, host)))
    return undefined;
  return [...(isTls ? ["https_proxy"] : []), "http_proxy", "all_proxy"]
    .flatMap((name) => (user[name] ?? user[name.toUpperCase()])?.trim() || [])
    .flatMap((address) => URL.parse(address.includes("://") ? address : `http://${address}`) ?? [])
    .find(({ protocol }) => protocol === "http:" || protocol === "https:");
}

/** An entry of NO_PROXY is `*`, a range of addresses, or a host with its subdomains. */
function covers(exception: string, { name, port }: Required<Host>): boolean {
  if (exception === "*") return true;
  if (ipaddr.isValidCIDR(exception)) {
    const range = ipaddr.parseCIDR(exception);
    return ipaddr.isValid(name) && ipaddr.parse(name).kind() === range[0].kind() && ipaddr.parse(name).match(range);
  }
  const host = parseHost(ipaddr.IPv6.isValid(exception) ? `[${exception}]` : exception.replace(/^\*?\./, ""));
  return host !== undefined && (host.port ?? port) === port && `.${name}`.endsWith(`.${host.name}`);
}

export function requestToProxy(proxy: URL, options: RequestOptions): ReturnType<typeof httpRequest> {
  const login = Buffer.from(`${decode(proxy.username)}:${decode(proxy.password)}`).toString("base64");
  const headers = { ...options.headers, ...(proxy.username && { "proxy-authorization": `Basic ${login}` }) };
  // Left alone, Node would check the proxy's certificate against the Host header.
  const servername = ipaddr.isValid(proxy.hostname.replace(/^\[|\]$/g, "")) ? "" : proxy.hostname;
  const send = proxy.protocol === "https:" ? httpsRequest : httpRequest;
  return send(proxy.origin, { ...options, headers, servername, agent: false });
}

export async function tunnelThrough(proxy: URL, host: Required<Host>): Promise<Socket> {
  const path = formatHost(host);
  const asking = requestToProxy(proxy, { method: "CONNECT", path, headers: { host: path } }).end();
  const [{ statusCode }, socket, head] = (await once(asking, "connect")) as [IncomingMessage, Socket, Buffer];
  socket.on("error", () => {});
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`the owner's proxy answered ${statusCode}`);
  }
  socket.unshift(head);
  return socket;
}
