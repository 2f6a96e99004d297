import { randomInt } from "node:crypto";
import getPort from "get-port";

// Below the range from which the system hands out ports, so that none is taken while its service restarts.
const RANGE = [20_000, 32_000] as const;
const held = new Set<number>();

export async function holdPort(): Promise<number> {
  const port = await getPort({ port: Array.from({ length: 20 }, () => randomInt(...RANGE)), exclude: held });
  held.add(port);
  return port;
}

export function releasePort(port: number): void {
  held.delete(port);
}
