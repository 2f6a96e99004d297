import type { Filter } from "./filter.ts";
import type { Network } from "./network.ts";
import { filteringProxy, proxyEnvironment } from "./proxy.ts";
import { connectToLoopback, Listeners, listenOnLoopback, portOfServer } from "./sockets.ts";

/** The machine's own network, with no rule: what a process has without the sandbox. */
export const MACHINE_NETWORK: Network = {
  environment: {},
  admit: async () => () => {},
  admits: () => true,
  publish: async (port) => port,
  connect: connectToLoopback,
  ownPorts: async () => [],
  refused: () => [],
  takeRefused: async () => [],
  close() {},
};

/** macOS has no namespaces. There a process shares the machine's loopback, and its profile keeps it to the proxy. */
export async function openSharedNetwork(filter: Filter): Promise<Network> {
  const [listeners, proxy] = [new Listeners(), await listenOnLoopback()];
  listeners.serve(proxy, filteringProxy(filter));
  const admitted = new Set([portOfServer(proxy)]);
  return {
    ...MACHINE_NETWORK,
    // From Node 22.21 and 24, the second makes `fetch` use the proxy.
    environment: { ...proxyEnvironment(portOfServer(proxy)), NODE_USE_ENV_PROXY: "1" },
    async admit(port) {
      admitted.add(port);
      return () => void admitted.delete(port);
    },
    admits: (port) => admitted.has(port) || filter.allows({ name: "localhost", port }),
    async publish(port) {
      admitted.add(port);
      return port;
    },
    refused: () => [...filter.refused],
    takeRefused: async () => filter.takeRefused(),
    close: () => listeners.close(),
  };
}
