import type { PageNetwork, PageRequest } from "../domain/ports/app.ts";
import { formatHost, type Host, type HostSeeker, hostOfUrl, refusalNotice } from "../domain/settings/hosts.ts";
import type { Network } from "../sandbox/network/network.ts";
import type { Grant } from "../sandbox/network/rule.ts";
import { Listeners, listenOnLoopback, portOfServer } from "../sandbox/network/sockets.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";

/** Offline, a page must not wait long for its fonts. */
const FONT_CONNECT_MS = 3000;

export interface NetworkPlan {
  /** Whose refusals they are. */
  seeker?: HostSeeker;
  /** The URLs of the harness's own servers that it may reach. */
  servers?: (string | undefined)[];
  restrictsPage?: boolean;
}

/** The network of one copy of the app, and its page's way into it. */
export class AppNetwork implements PageNetwork {
  /** It opens while the caller copies the app's files. A failure is thrown where it is first needed. */
  readonly inside: Promise<Network>;
  readonly refuse?: PageNetwork["refuse"];
  /** Every port at which one of the services has been. These lead inside even while nothing listens there. */
  readonly servicePorts: Set<number>;
  /** Told of what the browser sends to the app itself. */
  onRequest: (request: PageRequest) => void = () => {};
  readonly #sandbox: Sandbox;
  readonly #listeners = new Listeners();
  readonly #waysOut = new Map<string, Promise<number>>();
  #opened?: Network;

  /** `ports` are held for the services on the machine too, so each has the same URL inside and out. */
  constructor(sandbox: Sandbox, ports: number[], plan: NetworkPlan) {
    this.#sandbox = sandbox;
    this.servicePorts = new Set(ports);
    if (plan.restrictsPage && sandbox.isConfining) this.refuse = (host) => sandbox.outside.record(host, "page");
    this.inside = this.#open(ports, plan);
    this.inside.catch(() => {});
  }

  async portFor(host: Required<Host>): Promise<number | undefined> {
    const inside = await this.inside;
    const isOwn = async (): Promise<boolean> =>
      this.servicePorts.has(host.port) || (await inside.ownPorts()).includes(host.port);
    if (host.name === "localhost" && (await isOwn())) return inside.publish(host.port);
    const grant = this.#sandbox.outside.rule.grantFor(host, { isPage: true });
    if (!grant) return undefined;
    const way = this.#waysOut.get(formatHost(host)) ?? this.#openWayOut(host, grant);
    this.#waysOut.set(formatHost(host), way);
    return way;
  }

  noteRequest(request: PageRequest): void {
    const host = hostOfUrl(request.url.href);
    if (!host || !this.#waysOut.has(formatHost(host))) this.onRequest(request);
  }

  /** Names every host that its processes were refused. */
  notice(): string {
    return refusalNotice(this.#opened?.refused() ?? []);
  }

  /** To a program a refusal looks like a network that is down, so the log of one that failed would mislead. */
  async withRefusals(log: string): Promise<string> {
    return `${log}\n${refusalNotice(await (await this.inside).takeRefused())}`.trimEnd();
  }

  async close(): Promise<void> {
    await this.inside.catch(() => {});
    this.#listeners.close();
    this.#opened?.close();
  }

  async #open(ports: number[], { seeker = "app", servers = [] }: NetworkPlan): Promise<Network> {
    const network = await this.#sandbox.openNetwork(seeker);
    this.#opened = network;
    await Promise.all([
      ...servers.map((url) => url && network.admit(Number(new URL(url).port))),
      ...ports.map((port) => network.publish(port, port)),
    ]);
    return network;
  }

  async #openWayOut(host: Required<Host>, grant: Grant): Promise<number> {
    const server = await listenOnLoopback();
    const timeoutMs = grant === "fonts" ? FONT_CONNECT_MS : undefined;
    this.#listeners.forward(server, () => this.#sandbox.outside.connect(host, grant), timeoutMs);
    return portOfServer(server);
  }
}
