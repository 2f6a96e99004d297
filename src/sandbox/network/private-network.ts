import type { Socket as UdpSocket } from "node:dgram";
import { isIPv4, type Server, type Socket } from "node:net";
import { hostname } from "node:os";
import { type Host, parseHost } from "../../domain/settings/hosts.ts";
import type { Environment } from "../environment.ts";
import type { Filter } from "./filter.ts";
import { listeningPorts } from "./listening.ts";
import { NAME_SERVER, serveNames } from "./name-server.ts";
import { Namespace, type NamespaceTools } from "./namespace.ts";
import type { Entrance, Network } from "./network.ts";
import { filteringProxy, proxyEnvironment } from "./proxy.ts";
import { connectToLoopback, Listeners, listenOnLoopback, portOfServer } from "./sockets.ts";

const LOOPBACK = "127.0.0.1";
/** Below the range from which the system hands out ports, and above that from which apps get theirs. */
const PROXY_PORT = 32_128;
const HTTPS = 443;
/** Those of the web, mail and the usual databases. Ports that apps like to fix are left free for them. */
const USUAL_PORTS = [80, 443, 465, 587, 1433, 3306, 5432, 5672, 6379, 6543, 8443, 9200, 27_017];
/** A scan of ports must not keep the harness busy. */
const LONGEST_BACKLOG = 50;

/**
 * A network of its own, on Linux. Nothing leads out but the sockets on which the harness listens inside it: the
 * filtering proxy, and for clients that know nothing of proxies, one for each allowed host at a stand-in address.
 */
export class PrivateNetwork implements Network {
  readonly environment: Environment;
  readonly #namespace: Namespace;
  readonly #filter: Filter;
  readonly #listeners = new Listeners();
  /** By `address:port` inside. */
  readonly #waysOut = new Map<string, Promise<Server[]>>();
  /** The machine's port for each admitted or published port inside. */
  readonly #admitted = new Map<number, number>();
  readonly #published = new Map<number, Promise<number>>();
  /** The allowed name behind each stand-in address. */
  readonly #names = new Map([[LOOPBACK, "localhost"]]);
  #nameServer?: UdpSocket;
  #noticing = Promise.resolve();
  #backlog = 0;

  private constructor(namespace: Namespace, filter: Filter) {
    this.#namespace = namespace;
    this.#filter = filter;
    // Through a proxy pnpm makes a new connection for every package, and a registry may reset them after some hundreds.
    const registries = filter.outside.rule.hosts.filter(({ port }) => port === HTTPS).map(({ name }) => name);
    this.environment = proxyEnvironment(PROXY_PORT, registries);
    namespace.onClosedPort = (address, port) => {
      if (this.#backlog > LONGEST_BACKLOG) return;
      this.#backlog++;
      const notice = (): Promise<void> => this.#noticeClosedPort(address, port).catch(() => {});
      this.#noticing = this.#noticing.then(notice).finally(() => this.#backlog--);
    };
  }

  static async open(tools: NamespaceTools, filter: Filter): Promise<Network> {
    const network = new PrivateNetwork(new Namespace(tools), filter);
    try {
      await network.#start();
      return network;
    } catch (error) {
      network.close();
      throw error;
    }
  }

  get entrance(): Entrance {
    return this.#namespace.entrance;
  }

  async admit(port: number, machinePort = port): Promise<() => void> {
    const servers = await this.#openWayOut(LOOPBACK, { name: "localhost", port });
    this.#admitted.set(port, machinePort);
    return () => {
      this.#admitted.delete(port);
      this.#waysOut.delete(`${LOOPBACK}:${port}`);
      for (const server of servers) server.close();
    };
  }

  admits(machinePort: number): boolean {
    return [...this.#admitted.values()].includes(machinePort);
  }

  publish(port: number, machinePort?: number): Promise<number> {
    const published =
      this.#published.get(port) ??
      listenOnLoopback(machinePort).then((server) => {
        this.#listeners.forward(server, () => this.connect(port));
        return portOfServer(server);
      });
    this.#published.set(port, published);
    return published;
  }

  connect(port: number): Promise<Socket> {
    return this.#namespace.connect(port);
  }

  async ownPorts(): Promise<number[]> {
    return this.#namespace.ownPorts();
  }

  refused(): string[] {
    return [...this.#filter.refused];
  }

  async takeRefused(): Promise<string[]> {
    await this.#noticing;
    return this.#filter.takeRefused();
  }

  close(): void {
    this.#namespace.close();
    this.#listeners.close();
    this.#nameServer?.close();
    this.#nameServer = undefined;
  }

  async #start(): Promise<void> {
    await this.#namespace.ready;
    this.#listeners.serve(await this.#namespace.listen(LOOPBACK, PROXY_PORT), filteringProxy(this.#filter));
    this.#nameServer = await this.#namespace.bindUdp(...NAME_SERVER);
    serveNames(this.#nameServer, (name) => this.#addressOf(name));
    // A client looks none of these up, so they must be ready before it starts.
    const { hosts } = this.#filter.outside.rule;
    for (const { name } of hosts.filter(({ name }) => name === "localhost" || isIPv4(name))) await this.#standIn(name);
  }

  async #addressOf(asked: string): Promise<string | undefined> {
    const name = parseHost(asked)?.name;
    if (!name) return undefined;
    if (this.#filter.outside.rule.hosts.some((host) => host.name === name)) return this.#standIn(name);
    if (/(^|\.)localhost$/.test(name) || name === hostname().toLowerCase()) return LOOPBACK;
    this.#filter.refuse({ name });
    return undefined;
  }

  /** Listens inside on the allowed ports of a host, at the address that it returns. */
  async #standIn(name: string): Promise<string> {
    const { hosts } = this.#filter.outside.rule;
    const index = hosts.findIndex((host) => host.name === name);
    const invented = `127.64.${index >> 7}.${(index % 128) + 1}`;
    const address = name === "localhost" ? LOOPBACK : isIPv4(name) ? name : invented;
    this.#names.set(address, name);
    const given = hosts.filter((host) => host.name === name).map(({ port }) => port);
    // Not every port can be listened on. Any other opens when a connection has first found it closed.
    const likely = given.includes(undefined) ? await this.#likelyPorts(name) : [];
    const ports = [...given, ...likely].flatMap((port) => port ?? []);
    await Promise.allSettled(ports.map((port) => this.#openWayOut(address, { name, port })));
    return address;
  }

  async #likelyPorts(name: string): Promise<number[]> {
    return (await this.#filter.outside.isThisMachine(name)) ? listeningPorts("self") : USUAL_PORTS;
  }

  #connectOut(host: Required<Host>): Promise<Socket> {
    const machinePort = host.name === "localhost" && this.#admitted.get(host.port);
    return machinePort ? connectToLoopback(machinePort) : this.#filter.connect(host);
  }

  #openWayOut(address: string, host: Required<Host>): Promise<Server[]> {
    const key = `${address}:${host.port}`;
    const listen = async (at: string): Promise<Server[]> => {
      const server = await this.#namespace.listen(at, host.port);
      this.#listeners.forward(server, () => this.#connectOut(host));
      return [server];
    };
    const opening = async (): Promise<Server[]> => [
      ...(await listen(address)),
      // The machine may have no IPv6.
      ...(address === LOOPBACK ? await listen("::1").catch(() => []) : []),
    ];
    const way = this.#waysOut.get(key) ?? opening();
    this.#waysOut.set(key, way);
    way.catch(() => this.#waysOut.delete(key));
    return way;
  }

  async #noticeClosedPort(address: string, port: number): Promise<void> {
    const host = { name: this.#names.get(address) ?? address, port };
    // On loopback, it is most often a wait for a server of its own. It is a refusal only if the machine has one there.
    if (address === LOOPBACK || (address.startsWith("127.") && !this.#names.has(address))) {
      if (this.#published.has(port) || !(await listeningPorts("self")).includes(port)) return;
      if ((await this.ownPorts()).includes(port)) return;
    }
    if (!this.#filter.allows(host)) return this.#filter.refuse(host);
    this.#filter.outside.rule.notePort(host);
    await this.#openWayOut(address, host);
  }
}
