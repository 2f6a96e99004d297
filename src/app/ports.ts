import { randomInt } from "node:crypto";
import getPort from "get-port";

const held = new Set<number>();

/** Below the range from which the system hands out ports, so that none is taken while its service restarts. */
export function randomPort(): number {
  return randomInt(20_000, 32_000);
}

export async function holdPort(): Promise<number> {
  const port = await getPort({ port: Array.from({ length: 20 }, randomPort), exclude: held });
  held.add(port);
  return port;
}

export function releasePort(port: number): void {
  held.delete(port);
}
