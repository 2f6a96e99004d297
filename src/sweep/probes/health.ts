import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "../../browser/failure.ts";
import { complains, type Look, look } from "../injected/look.ts";
import type { ProbeContext } from "../probe-context.ts";
import type { PageErrors } from "../request-log.ts";
import { pathOf } from "../trail.ts";
import { reportCrash } from "./crash.ts";
import { reportFailures } from "./requests.ts";

/** How long a page may stay blank, when it has thrown and when it has not. */
const PATIENCE_MS = { threw: 600, quiet: 4000 };

/** Reports what went wrong on the way here, and says what is left to work with. `said` is the text that is new. */
export async function examine(
  probe: ProbeContext,
  seen: Look,
  said: string[] = [],
): Promise<"sound" | "hurt" | "unusable"> {
  const { visitor } = probe;
  const blank = seen.blank && visitor.inApp && (await staysBlank(probe));
  const trouble = visitor.requestLog.takeTrouble();
  const { failures, exceptions, blocked, declined } = trouble;
  reportBlocked(probe, trouble);
  // A page may write as it opens and still be worth a look. A control whose write was blocked cannot be judged.
  const opened = (probe.trail.at(-1)?.control.kind ?? "link") === "link";
  if (blocked.length + declined.length > 0 && !opened) return "unusable";

  reportFailures(
    probe,
    failures.filter(({ method }) => !visitor.app.readOnly || method === "GET"),
    said.length > 0 || (failures.some(({ own }) => own) && (await visitor.ask(complains))),
  );
  const refused = failures.some(({ type, url }) => type === "document" && url === visitor.page.url());
  if (!visitor.requestLog.thwarted) await reportCrash(probe, trouble, blank && !refused);
  else if (blank || exceptions.length > 0) probe.report.doubt(`${probe.target}: it broke after a write was blocked.`);
  if (blank || refused || !visitor.inApp) return "unusable";
  return exceptions.length > 0 || failures.some(({ own, type }) => own && /fetch|xhr/.test(type)) ? "hurt" : "sound";
}

/** Accounts for what happened between moves, so that the next one is not blamed for it. */
export async function examineLeftovers(probe: ProbeContext): Promise<void> {
  const trouble = probe.visitor.requestLog.takeTrouble();
  reportBlocked(probe, trouble);
  if (probe.visitor.requestLog.thwarted) return;
  reportFailures(
    probe,
    trouble.failures.filter(({ status = 0 }) => status >= 500),
  );
  await reportCrash(probe, trouble, false);
}

function reportBlocked({ report, target }: ProbeContext, { blocked, declined }: PageErrors): void {
  for (const write of blocked) {
    const [method, address = ""] = write.split(" ");
    if (method === "GET")
      report.leaveAlone(`${target}: GET ${pathOf(address)} says that it changes something, and was not sent.`);
    else report.doubt(`${target}: needs a write that was blocked (${write.replace(/\?.*/, "")}).`);
  }
  for (const question of declined) report.leaveAlone(`${target}: its dialog ${quote(question, 120)} was declined.`);
}

async function staysBlank({ visitor }: ProbeContext): Promise<boolean> {
  const { requestLog } = visitor;
  let quietSince = Date.now();
  const latest = quietSince + 4 * PATIENCE_MS.quiet;
  while (Date.now() - quietSince < PATIENCE_MS[requestLog.threw ? "threw" : "quiet"] && Date.now() < latest) {
    await sleep(100);
    if (!(await visitor.ask(look)).blank) return false;
    if (requestLog.loading) quietSince = Date.now();
  }
  return true;
}
