import { pageOf } from "../frontier.ts";
import type { Scene } from "../probe-context.ts";
import type { Failure } from "../request-log.ts";
import { pathOf } from "../trail.ts";

/** Answers that a sound server gives to a stranger, or to values that it does not like. */
const REFUSALS = [400, 401, 402, 403, 409, 410, 412, 413, 422, 423, 428, 429];

export function reportFailures(scene: Scene, failures: Failure[]): void {
  for (const failure of failures) {
    const { method, url, own, status } = failure;
    if (!own && status === undefined) {
      scene.report.doubt(`What the app loads from ${new URL(url).host} could not be reached from this machine.`);
    } else if (!url.endsWith("/favicon.ico")) {
      const request = `${method} ${own ? pathOf(url) : url}`.slice(0, 200);
      scene.found({
        kind: "failed-request",
        severity: harms(failure, scene) ? "error" : "warning",
        target: `${scene.target} (${request})`,
        seen: `${request} ${status ? `answers ${status}` : "gets no answer"}.`,
        identity: `${method} ${pageOf(url)} ${status}`,
      });
    }
  }
}

function harms({ own, status, type, method }: Failure, { trail }: Scene): boolean {
  if (!own || !["document", "script", "stylesheet", "fetch", "xhr"].includes(type)) return false;
  if (status === undefined || status >= 500) return true;
  if (REFUSALS.includes(status)) return false;
  const move = trail.at(-1);
  if (status !== 404) return true;
  // A made-up name may well not exist, and a page may ask on its way in for something that is optional.
  if (move?.mark) return method !== "GET" && !/\b(log|sign) ?in|join|redeem|apply/i.test(move.control.name);
  return type === "document" || type === "script" || (move !== undefined && move.control.kind !== "link");
}
