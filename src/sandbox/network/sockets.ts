import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import type { Duplex } from "node:stream";

/** Each takes some of the harness's file descriptors, which a runaway client must not use up. */
const MOST_CONNECTIONS = 2000;

export type Dial = () => Promise<Socket>;

export async function connected(socket: Socket): Promise<Socket> {
  await once(socket, "connect");
  // Whoever uses it next hears of a failure when it closes.
  return socket.on("error", () => {});
}

/** Connects to a port of this machine, over IPv4 or else IPv6. */
export function connectToLoopback(port: number): Promise<Socket> {
  return connected(connect(port, "127.0.0.1")).catch(() => connected(connect(port, "::1")));
}

/** Passes bytes both ways. One side may finish sending while the other goes on; a failure of either ends both. */
export function join(first: Duplex, second: Duplex): void {
  for (const [from, to] of [
    [first, second],
    [second, first],
  ] as [Socket, Socket][]) {
    const onClose = (): void => void (from.readableEnded ? to.destroySoon() : to.destroy());
    from.allowHalfOpen = true;
    from.setNoDelay().on("error", () => {});
    from.on("close", onClose).pipe(to);
    if (from.destroyed) onClose();
  }
}

/** Servers that close together, and take their connections with them. */
export class Listeners {
  readonly #open = new Set<Server | Socket>();
  #isClosed = false;

  serve(server: Server, onConnection: (client: Socket) => void): void {
    this.#open.add(server.on("error", () => {}).unref());
    server.on("connection", (client) => {
      if (this.#open.size >= MOST_CONNECTIONS) return void client.destroy();
      client.allowHalfOpen = true;
      this.#open.add(client.on("error", () => {}).on("close", () => this.#open.delete(client)));
      onConnection(client);
    });
    if (this.#isClosed) this.close();
  }

  /** Joins each connection to a new one from `dial`, or drops it if there is none to be had. */
  forward(server: Server, dial: Dial, timeoutMs?: number): void {
    this.serve(server, (client) => {
      const timer = timeoutMs && setTimeout(() => client.destroy(), timeoutMs).unref();
      dial()
        .then((upstream) => join(client, upstream))
        .catch(() => client.destroy())
        .finally(() => clearTimeout(timer));
    });
  }

  close(): void {
    this.#isClosed = true;
    for (const each of this.#open) "destroy" in each ? each.destroy() : each.close();
    this.#open.clear();
  }
}

/** Listens on this machine's loopback: at `port`, or at any that is free. */
export async function listenOnLoopback(port = 0): Promise<Server> {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening");
  return server;
}

export const portOfServer = (server: Server): number => (server.address() as AddressInfo).port;
