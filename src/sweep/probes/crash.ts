import type { PageRequest } from "../../browser/page-watcher.ts";
import type { ProbeContext } from "../probe-context.ts";
import type { PageErrors } from "../request-log.ts";

/** The browser's own complaints: about its permissions, devices and cancelled work, not about the app's code. */
const NOT_THE_APPS =
  /ResizeObserver loop|^(NotAllowed|Abort|NotReadable)Error|device not found|no supported sources?|^Script error|WebGL|service ?worker/i;
/** The browser's words for a request that got no answer, which is reported as that. */
const UNANSWERED = /^Failed to fetch($| dynamically)|^Network Error$/;
const LOADING = /\b(fetch|load(ing|ed)?|network)\b|^Event$/i;
/** What code says when a library that it counts on is not there. */
const ABSENCE = /undefined|null|not a (function|constructor)/;

/** Reports uncaught exceptions and a blank page, unless something outside the app can explain them. */
export function reportCrash(probe: ProbeContext, { exceptions, failures }: PageErrors, blank: boolean): void {
  const thrown = exceptions.filter(({ name, message }) => !NOT_THE_APPS.test(`${name}: ${message}`));
  let explained = false;
  for (const error of thrown) {
    const message = `${error.name || "Error"}: ${error.message.split("\n")[0]}`.slice(0, 300);
    const frames = error.stack?.match(/https?:\/\/[^\s)]+?:\d+(?=:\d+)/g) ?? [];
    const place = frames.find((frame) => probe.visitor.requestLog.isOwn(frame))?.replace(/^\w+:\/\/[^/]+/, "");
    const excuse = excuseFor(probe, error, failures);
    if (excuse) probe.excuse(`it threw "${message}"`, excuse);
    else if (UNANSWERED.test(error.message)) continue;
    else if (frames.length > 0 && !place && !blank) {
      probe.report.doubt(`${probe.target}: a script from another site threw "${message}".`);
    } else {
      const seen = `${blank ? "The page goes blank. " : ""}Uncaught ${message}${place ? ` (${place})` : ""}`;
      probe.found({ kind: "crash", severity: "error", seen, identity: `${message} ${place}` });
    }
    explained = true;
  }
  if (!blank || explained) return;
  const excuse = probe.lacks("script", "fetch", "xhr", "document");
  if (excuse) probe.excuse("the page is blank", excuse);
  else probe.found({ kind: "crash", severity: "error", seen: "The page is blank.", identity: probe.path });
}

/** The address on another site whose absence may have caused an exception. A missing font causes none. */
function excuseFor(probe: ProbeContext, { message }: Error, failures: PageRequest[]): string | undefined {
  if (/not defined/.test(message)) return probe.lacks("script");
  if (ABSENCE.test(message)) return probe.lacks("script", "fetch", "xhr");
  if (LOADING.test(message)) return probe.lacks("script", "fetch", "xhr", "image", "media", "other");
  // An app may throw in its own words when a call fails.
  return failures.find(({ own, type }) => !own && /script|fetch|xhr/.test(type))?.url;
}
