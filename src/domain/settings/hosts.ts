/** A name in lower case, or an IP address with no brackets. With no port it stands for every port. */
export interface Host {
  name: string;
  port?: number;
}

const HOST_AND_PORT = /^(\[[\da-f:.]+\]|[^\s:/@?#*%\\[\]]+)(?::(\d{1,5}))?$/i;
const NAME = /^(?=.{1,253}$)[a-z\d_-]+(\.[a-z\d_-]+)*$/;
const LOOPBACK = /^(localhost|127\.0\.0\.1|0\.0\.0\.0|::1?|::ffff:7f00:1)$/;
const DEFAULT_PORTS: Record<string, number> = { "http:": 80, "ws:": 80, "https:": 443, "wss:": 443 };

/** Reads `HOST[:PORT]`. Every spelling of one host gives the same name, and the loopback address gives `localhost`. */
export function parseHost(text: string): Host | undefined {
  const [, given, port] = HOST_AND_PORT.exec(text.trim()) ?? [];
  const spelt = given && URL.parse(`http://${given}`)?.hostname.replace(/^\[|\]$|\.$/g, "");
  if (!spelt || !(NAME.test(spelt) || given.startsWith("["))) return undefined;
  const name = LOOPBACK.test(spelt) ? "localhost" : spelt;
  if (port === undefined) return { name };
  return Number(port) >= 1 && Number(port) <= 65_535 ? { name, port: Number(port) } : undefined;
}

export function hostOfUrl(address: string): Required<Host> | undefined {
  const url = URL.parse(address);
  const port = url && Number(url.port || DEFAULT_PORTS[url.protocol]);
  const host = port && parseHost(`${url.hostname}:${port}`);
  return host ? { name: host.name, port } : undefined;
}

export function formatHost({ name, port }: Host): string {
  return `${name.includes(":") ? `[${name}]` : name}${port === undefined ? "" : `:${port}`}`;
}

/** A host that was refused by name alone, before any port was tried, counts as allowed once any of its ports is. */
export function isAllowedBy(allowHosts: readonly string[], text: string): boolean {
  const { name, port } = parseHost(text) ?? {};
  return allowHosts
    .flatMap((each) => parseHost(each) ?? [])
    .some((allowed) => allowed.name === name && (!port || (allowed.port ?? port) === port));
}

export const HOST_ADVICE = "Give one host's name or address, with or without a port: api.example.com or localhost:5432";

export const HOST_SEEKERS = ["agent", "install", "app", "page"] as const;
export type HostSeeker = (typeof HOST_SEEKERS)[number];

/** The flags that would have let these hosts through. */
export function allowHostFlags(hosts: readonly string[]): string {
  return hosts.map((host) => `--allow-host ${host.startsWith("[") ? `'${host}'` : host}`).join(" ");
}

export const REFUSAL_OPENING = "Whetstone's sandbox refused the connection to";

/** What a role is told. Nothing where no host was refused. */
export function refusalNotice(hosts: readonly string[]): string {
  if (hosts.length === 0) return "";
  return (
    `${REFUSAL_OPENING} ${hosts.join(", ")}. It reaches only the app's own services, ` +
    `the package registries and the hosts that the owner allows (${allowHostFlags(hosts)}). Trying again will not help.`
  );
}
