import type { PageRequest } from "../../browser/page-watcher.ts";
import { pageOf } from "../frontier.ts";
import type { ProbeContext } from "../probe-context.ts";
import { type Interaction, pathOf, urlOf } from "../trail.ts";
import { missingService } from "./missing-service.ts";
import { isTracker } from "./outside.ts";

/** Answers that a sound server gives to a stranger. */
const TURNS_AWAY = [401, 402, 403, 429];
/** And those that it gives to values that it does not like. */
const REFUSES = [400, 409, 410, 412, 413, 422, 423, 428];

/** `answered` says whether the page has told its user anything since the requests were made. */
export function reportFailures(probe: ProbeContext, failures: PageRequest[], answered = false): void {
  const isBroken = ({ own, status = 0 }: PageRequest): boolean => own && status >= 500;
  const service = failures.some(isBroken) && missingService(probe.visitor.app);
  for (const failure of failures) {
    const { method, url, own, status } = failure;
    if (!own && status === undefined) {
      probe.report.doubt(`What the app loads from ${new URL(url).host} could not be reached from this machine.`);
      continue;
    }
    if (service && isBroken(failure)) {
      const why = `perhaps only because it needs ${service}, which is not running`;
      probe.report.doubt(`the server answers ${status}, ${why}.`, probe.target);
      continue;
    }
    const identity = `${method} ${pageOf(url)} ${status}`;
    const { shownRefusals } = probe.report;
    const severity = severityOf(failure, probe.trail.at(-1), answered || shownRefusals.has(identity));
    if (!severity) {
      if (answered) shownRefusals.add(identity);
      continue;
    }
    const request = `${method} ${own ? pathOf(url) : url}`.slice(0, 200);
    const silence = severity === "warning" && status && isRefusal(status) && !answered && probe.trail.length > 0;
    probe.found({
      kind: "failed-request",
      severity,
      target: `${probe.target} (${request})`,
      seen: `${request} ${status ? `answers ${status}` : "gets no answer"}${silence ? ", and the page does not say so" : ""}.`,
      identity,
    });
  }
}

const isRefusal = (status: number): boolean => TURNS_AWAY.includes(status) || REFUSES.includes(status);

function severityOf(
  { own, status, type, method, url }: PageRequest,
  interaction: Interaction | undefined,
  answered: boolean,
): "error" | "warning" | undefined {
  if (url.endsWith("/favicon.ico") || (!own && isTracker(url))) return undefined;
  if (!own || !["document", "script", "stylesheet", "fetch", "xhr"].includes(type)) return "warning";
  if (status === undefined || status >= 500) return "error";
  const { control, marker } = interaction ?? {};
  const opens = !control || control.href !== undefined;
  if (TURNS_AWAY.includes(status)) return opens || answered ? undefined : "warning";
  // As a page opens, nobody has given it values yet.
  if (REFUSES.includes(status)) return answered && !opens ? undefined : "warning";
  if (status !== 404 || type === "script") return "error";
  // A made-up name may well not exist.
  if (marker && (method === "GET" || /\b(log|sign) ?in|join|redeem|apply/i.test(control?.name ?? ""))) {
    return answered ? undefined : "warning";
  }
  // A router fetches the page of a link itself. Anything else that a page asks for on its way in may be optional.
  const isLinked = control?.href !== undefined && urlOf(control.href).pathname === new URL(url).pathname;
  return type === "document" || isLinked || (control && control.kind !== "link") ? "error" : "warning";
}
