import ipaddr from "ipaddr.js";
import type { App } from "../../domain/ports/app.ts";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

export function originsOf(app: App, allowed: readonly string[] = []): URL[] {
  return [app.url, ...Object.values(app.services), ...allowed].map((address) => new URL(new URL(address).origin));
}

export const portOf = (url: URL): number => Number(url.port || (/^(https|wss):$/.test(url.protocol) ? 443 : 80));

/** The origin that serves this address, if any. The names of the loopback interface stand for each other. */
export function originFor(url: URL, origins: readonly URL[]): URL | undefined {
  if (!/^(http|ws)s?:$/.test(url.protocol)) return undefined;
  const sameHost = ({ hostname }: URL): boolean =>
    hostname === url.hostname || (LOOPBACK_NAMES.includes(hostname) && LOOPBACK_NAMES.includes(url.hostname));
  return origins.find((origin) => portOf(origin) === portOf(url) && sameHost(origin));
}

/** Whether an IP address lies on the open internet: not loopback, private, link-local, reserved or a tunnel to one. */
export function isPublicAddress(address: string): boolean {
  return ipaddr.isValid(address) && ipaddr.process(address).range() === "unicast";
}

/** A check's `path`, under the base even where it starts with a slash. A full URL stays as it is. */
export function resolvePath(base: string, path: string): URL {
  const root = new URL(base);
  if (/^[a-z][a-z0-9+.-]*:/i.test(path)) return new URL(path);
  if (/^\/?$/.test(path)) return root;
  if (/^\/?[#?]/.test(path)) return new URL(path.replace(/^\//, ""), root);
  const folder = root.pathname.replace(/\/[^/]*\.\w+$|\/?$/, "/");
  const isUnderAlready = path.startsWith(folder) && !path.startsWith("//");
  return new URL(`${root.origin}${isUnderAlready ? path : folder + path.replace(/^\/+/, "")}`);
}

/** The inverse of `resolvePath`, for addresses under the base. */
export function pathOf(base: string, address: string): string {
  const [root, url] = [new URL(base), new URL(address)];
  if (!originFor(url, [root])) return address;
  const folder = root.pathname.replace(/\/[^/]*\.\w+$|\/?$/, "/");
  const inner = url.pathname.startsWith(folder) ? url.pathname.slice(folder.length - 1) : url.pathname;
  return `${url.pathname === root.pathname ? "/" : inner}${url.search}${url.hash}`;
}
