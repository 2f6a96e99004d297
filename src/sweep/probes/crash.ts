import { pageOf } from "../frontier.ts";
import { stableText } from "../identity.ts";
import type { ProbeContext } from "../probe-context.ts";
import type { PageErrors } from "../request-log.ts";
import { pathOf } from "../trail.ts";
import { Outside } from "./outside.ts";

/** The browser's own complaints: about its permissions, devices and cancelled work, not about the app's code. */
const NOT_THE_APPS =
  /ResizeObserver loop|^(NotAllowed|Abort|NotReadable)Error|device not found|no supported sources?|^Script error|WebGL|service ?worker/i;
/** The browser's words for a request that got no answer, which is reported as that. */
const UNANSWERED = /^Failed to fetch($| dynamically)|^Network Error$/;

/** Reports uncaught exceptions and a blank page, unless something outside the app can explain them. */
export async function reportCrash(
  probe: ProbeContext,
  { exceptions, failures }: PageErrors,
  blank: boolean,
): Promise<void> {
  const { visitor } = probe;
  const thrown = exceptions.filter(({ name, message }) => !NOT_THE_APPS.test(`${name}: ${message}`));
  if (thrown.length === 0 && !blank) return;
  const byClick = await visitor.ask(() => window.__sweep?.threw);
  let [explained, reported] = [false, false];
  for (const error of thrown) {
    const message = `${error.name || "Error"}: ${error.message.split("\n")[0]}`.slice(0, 300);
    const frames = [...(error.stack ?? "").matchAll(/(https?:\/\/[^\s]+?):(\d+):(\d+)(?=[\s)]|$)/g)];
    const [, file, line, column] = frames.find(([, url = ""]) => visitor.requestLog.isOwn(url)) ?? [];
    const excuse = await (await Outside.of(visitor)).excuseFor(error, file, failures);
    if (excuse) {
      probe.excuse(`it threw "${message}"`, excuse);
      if (!byClick) visitor.requestLog.stoppedBy ??= excuse;
    } else if (UNANSWERED.test(error.message)) continue;
    else if (frames.length > 0 && !file && !blank) {
      probe.report.doubt(`${probe.target}: a script from another site threw "${message}".`);
    } else {
      reported = true;
      const place = file && `${pathOf(file)}:${line}`;
      probe.found({
        kind: "crash",
        severity: "error",
        seen: `${blank ? "The page goes blank. " : ""}Uncaught ${message}${place ? ` (${place})` : ""}`,
        // What a timer or a page's start throws may meet another control next time.
        alsoAt: byClick && !probe.trail.at(-1)?.control.href ? [] : [probe.path],
        // A bundle is all one line.
        identity: `${stableText(message)} ${file && pageOf(file)}:${line}:${column}`,
      });
    }
    explained = true;
  }
  if (!blank || reported) return;
  const excuse = (await Outside.of(visitor)).lacks("script", "fetch", "xhr", "document");
  if (excuse)
    probe.report.omit(
      `${probe.target}: the page is blank, perhaps only because ${new URL(excuse).host} could not be reached.`,
    );
  else if (!explained)
    probe.found({
      kind: "crash",
      severity: "error",
      seen: "The page is blank.",
      alsoAt: [probe.path],
      identity: probe.path,
    });
}
