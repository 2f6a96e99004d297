import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { connect, type LookupFunction, type Socket } from "node:net";
import ipaddr from "ipaddr.js";
import { formatHost, type Host, type HostSeeker } from "../../domain/settings/hosts.ts";
import type { Grant, HostRule } from "./rule.ts";
import { connected, connectToLoopback } from "./sockets.ts";
import { tunnelThrough, userProxyFor } from "./user-proxy.ts";

export interface RefusedHost {
  /** `HOST[:PORT]`, as `--allow-host` takes it. */
  host: string;
  by: HostSeeker;
}

export class HostRefused extends Error {}

/** A program can ask for hosts without end. */
export const MOST_REFUSALS = 50;

/** A company's name server may lead a registry to its own cache. Only the user may lead a name to this machine. */
const MAY_LEAD_TO: Record<Grant, (range: string) => boolean> = {
  user: () => true,
  registry: (range) => !["loopback", "unspecified", "linkLocal"].includes(range),
  fonts: (range) => range === "unicast",
};

export type Resolver = (name: string) => Promise<LookupAddress[]>;

/** All that lies outside the sandboxes of one run: what they may reach, the way there, and what they were refused. */
export class Outside {
  readonly rule: HostRule;
  readonly refused: RefusedHost[] = [];
  /** Told of each host once. */
  onRefused: (refused: RefusedHost) => void = () => {};
  readonly #user: NodeJS.ProcessEnv;
  readonly #resolve: Resolver;

  constructor(rule: HostRule, user: NodeJS.ProcessEnv, resolve: Resolver = (name) => lookup(name, { all: true })) {
    this.rule = rule;
    this.#user = user;
    this.#resolve = resolve;
  }

  proxyFor(host: Required<Host>, isTls: boolean): URL | undefined {
    return userProxyFor(host, isTls, this.#user);
  }

  /** Connects to a host that the rule has let through. */
  async connect(host: Required<Host>, grant: Grant, isTls = host.port !== 80): Promise<Socket> {
    if (host.name === "localhost") return connectToLoopback(host.port);
    const proxy = this.proxyFor(host, isTls);
    if (!proxy) return this.#connectDirectly(host, grant);
    // A database's client never used the proxy, and most proxies tunnel only to the web's ports.
    const isWeb = host.port === 80 || host.port === 443;
    return tunnelThrough(proxy, host).catch((error) =>
      isWeb ? Promise.reject(error) : this.#connectDirectly(host, grant),
    );
  }

  async isThisMachine(name: string): Promise<boolean> {
    const found = await this.#resolve(name).catch(() => []);
    return found.some(({ address }) => ipaddr.process(address).range() === "loopback");
  }

  record(host: Host, by: HostSeeker): void {
    const refused = { host: formatHost(host), by };
    if (this.refused.length >= MOST_REFUSALS || this.refused.some((each) => each.host === refused.host)) return;
    this.refused.push(refused);
    this.onRefused(refused);
  }

  async #connectDirectly({ name, port }: Required<Host>, grant: Grant): Promise<Socket> {
    const found = await this.#resolve(name);
    const addresses = found.filter(({ address }) => MAY_LEAD_TO[grant](ipaddr.process(address).range()));
    if (addresses.length === 0) throw new HostRefused(`${name} leads to ${found[0]?.address}`);
    // It connects to the addresses that were judged, so a second look-up cannot swap them.
    const judged: LookupFunction = (_name, _options, done) => process.nextTick(done, null, addresses);
    return connected(connect({ host: name, port, autoSelectFamily: true, lookup: judged }));
  }
}
