import { allowHostFlags, type HostSeeker, isAllowedBy } from "../settings/hosts.ts";
import type { History } from "../state/history.ts";

const SEEKERS: Record<HostSeeker, string> = {
  agent: "An agent",
  install: "An install or seed command",
  app: "The app",
  page: "The app's page",
};

export function adviceOnRefusal({ host, by }: { host: string; by: HostSeeker }): string {
  return `${SEEKERS[by]} asked for it. To allow it: ${allowHostFlags([host])}`;
}

/** Leaves out the hosts that the user has allowed since. */
export function refusedHostItems({
  refusedHosts,
  settings,
}: History): { tone: "warning"; text: string; detail: string }[] {
  return refusedHosts
    .filter(({ host }) => !isAllowedBy(settings.allowHosts, host))
    .map((refused) => ({ tone: "warning", text: refused.host, detail: adviceOnRefusal(refused) }));
}
