import type { PageNetwork } from "../domain/ports/app.ts";
import { formatHost, type Host } from "../domain/settings/hosts.ts";
import type { Network } from "../sandbox/network/network.ts";
import type { Outside } from "../sandbox/network/outside.ts";
import type { Grant } from "../sandbox/network/rule.ts";
import { Listeners, listenOnLoopback, portOfServer } from "../sandbox/network/sockets.ts";

/** Offline, a page must not wait long for its fonts. */
const FONT_CONNECT_MS = 3000;

export interface PageParts {
  network: Promise<Network>;
  outside: Outside;
  /** Every port at which one of the app's services has been. */
  servicePorts: ReadonlySet<number>;
  isRestricted: boolean;
}

/** Gives an instance's page what its processes have: their own ports, and the hosts that the rule allows. */
export function pageNetwork({
  network,
  outside,
  servicePorts,
  isRestricted,
}: PageParts): PageNetwork & Pick<Listeners, "close"> {
  const listeners = new Listeners();
  const waysOut = new Map<string, Promise<number>>();

  async function openWayOut(host: Required<Host>, grant: Grant): Promise<number> {
    const server = await listenOnLoopback();
    listeners.forward(server, () => outside.connect(host, grant), grant === "fonts" ? FONT_CONNECT_MS : undefined);
    return portOfServer(server);
  }

  return {
    async portFor(host) {
      const inside = await network;
      if (host.name === "localhost" && (servicePorts.has(host.port) || (await inside.ownPorts()).includes(host.port)))
        return inside.publish(host.port);
      const grant = outside.rule.grantFor(host, { isPage: true });
      if (!grant) return undefined;
      const way = waysOut.get(formatHost(host)) ?? openWayOut(host, grant);
      waysOut.set(formatHost(host), way);
      return way;
    },
    ...(isRestricted && { refuse: (host) => outside.record(host, "page") }),
    close: () => listeners.close(),
  };
}
