import { execa } from "execa";
import type { Network } from "./network.ts";

/**
 * The network part of a macOS profile, in which a later rule outranks an earlier one. A profile is fixed before its
 * process picks any port, so it cannot list the process's own. It lists instead those that others hold, to deny them.
 */
export async function seatbeltNetworkRules(network: Network | undefined, path: string | undefined): Promise<string[]> {
  if (!network) return [];
  const env = { PATH: `/usr/sbin:${path}` };
  const { stdout } = await execa("netstat", ["-an", "-p", "tcp"], { env, extendEnv: false });
  const rows = stdout.matchAll(/^tcp\S* +\d+ +\d+ +\S+\.(\d+) +\S+ +LISTEN/gm);
  const others = [...new Set([...rows].map(([, port]) => Number(port)))].filter((port) => !network.admits(port));
  return [
    '(allow network-bind network-inbound (local ip "*:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...others.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  ];
}
