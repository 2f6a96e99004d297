import { readFileSync } from "node:fs";
import { messageOf, UsageError } from "../../../domain/util/errors.ts";
import { oneLine } from "../../../domain/util/text.ts";
import type { FleetAddress } from "./protocol.ts";

/** Loads a module that imports Temporal's packages. They are large, so only those who run a fleet install them. */
export async function withTemporal<Module>(load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    const isMissing = /MODULE_NOT_FOUND$/.test((error as NodeJS.ErrnoException).code ?? "");
    if (!isMissing || !messageOf(error).includes("'@temporalio/")) throw error;
    const { peerDependencies } = JSON.parse(readFileSync(new URL("../../../../package.json", import.meta.url), "utf8"));
    const packages = Object.keys(peerDependencies).filter((name) => name.startsWith("@temporalio/"));
    throw new UsageError(
      `A fleet needs Temporal's packages. Install them beside Whetstone, with --global if it was installed that way:\n  npm install ${packages.join(" ")}`,
    );
  }
}

export function connectionOptions(
  { address }: FleetAddress,
  env: NodeJS.ProcessEnv,
): { address: string; apiKey?: string } {
  if (!/^(\[[\da-f:]+\]|[\w.-]+)(:\d{1,5})?$/i.test(address))
    throw new UsageError("--temporal takes a host and a port, such as 127.0.0.1:7233, and no URL.");
  return { address, apiKey: env.TEMPORAL_API_KEY || undefined };
}

export function unreachable({ address, namespace }: FleetAddress, error: unknown): UsageError {
  return new UsageError(
    `Temporal at ${address}, namespace "${namespace}", cannot be used: ${oneLine(messageOf(error), 300)}\nTo start a server on this machine: temporal server start-dev`,
  );
}
