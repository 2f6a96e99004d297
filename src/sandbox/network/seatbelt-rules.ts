import type { Network } from "./network.ts";

/**
 * The network part of a macOS profile, in which a later rule outranks an earlier one. A profile is fixed before its
 * process picks any port, so it cannot list the process's own. It lists instead those that others hold, to deny them.
 */
export function seatbeltNetworkRules(network: Network | undefined, listening: readonly number[]): string[] {
  if (!network) return [];
  return [
    '(allow network-bind network-inbound (local ip "*:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...listening
      .filter((port) => !network.admits(port))
      .map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  ];
}
