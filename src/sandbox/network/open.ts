import which from "which";
import type { HostSeeker } from "../../domain/settings/hosts.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { Filter } from "./filter.ts";
import type { Network } from "./network.ts";
import type { Outside } from "./outside.ts";
import { PrivateNetwork } from "./private-network.ts";
import { openSharedNetwork } from "./shared-network.ts";

/** Returns a way to open networks that are as closed as this platform can make them. */
export function networksForPlatform(outside: Outside, path = ""): (seeker: HostSeeker) => Promise<Network> {
  if (process.platform === "darwin") return (seeker) => openSharedNetwork(new Filter(outside, seeker));
  const find = (name: string): string => {
    const found = which.sync(name, { path: `${path}:/usr/bin:/bin`, nothrow: true });
    if (found) return found;
    throw new UsageError(
      `The sandbox needs ${name}, which is not on PATH. Install it: sudo apt-get install util-linux`,
    );
  };
  const tools = { bwrap: find("bwrap"), nsenter: find("nsenter") };
  return (seeker) => PrivateNetwork.open(tools, new Filter(outside, seeker));
}
