import type { PageRequest } from "../../browser/page-watcher.ts";
import { pageOf } from "../frontier.ts";
import type { ProbeContext } from "../probe-context.ts";
import { pathOf } from "../trail.ts";

/** Answers that a sound server gives to a stranger, or to values that it does not like. */
const REFUSALS = [400, 401, 402, 403, 409, 410, 412, 413, 422, 423, 428, 429];

export function reportFailures(probe: ProbeContext, failures: PageRequest[]): void {
  for (const failure of failures) {
    const { method, url, own, status } = failure;
    if (!own && status === undefined) {
      probe.report.doubt(`What the app loads from ${new URL(url).host} could not be reached from this machine.`);
    } else if (!url.endsWith("/favicon.ico")) {
      const request = `${method} ${own ? pathOf(url) : url}`.slice(0, 200);
      probe.found({
        kind: "failed-request",
        severity: harms(failure, probe) ? "error" : "warning",
        target: `${probe.target} (${request})`,
        seen: `${request} ${status ? `answers ${status}` : "gets no answer"}.`,
        identity: `${method} ${pageOf(url)} ${status}`,
      });
    }
  }
}

function harms({ own, status, type, method }: PageRequest, { trail }: ProbeContext): boolean {
  if (!own || !["document", "script", "stylesheet", "fetch", "xhr"].includes(type)) return false;
  if (status === undefined || status >= 500) return true;
  if (REFUSALS.includes(status)) return false;
  const interaction = trail.at(-1);
  if (status !== 404) return true;
  // A made-up name may well not exist, and a page may ask on its way in for something that is optional.
  if (interaction?.marker)
    return method !== "GET" && !/\b(log|sign) ?in|join|redeem|apply/i.test(interaction.control.name);
  return type === "document" || type === "script" || (interaction !== undefined && interaction.control.kind !== "link");
}
