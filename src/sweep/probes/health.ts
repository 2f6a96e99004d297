import { setTimeout as sleep } from "node:timers/promises";
import { type Look, look } from "../injected/look.ts";
import type { Scene } from "../probe-context.ts";
import type { Trouble } from "../request-log.ts";
import { reportCrash } from "./crash.ts";
import { reportFailures } from "./requests.ts";

/** How long a page may stay blank, when it has thrown and when it has not. */
const PATIENCE_MS = { threw: 600, quiet: 4000 };

/** Reports what went wrong on the way to a scene, and says what is left to work with. */
export async function examine(scene: Scene, seen: Look): Promise<"sound" | "hurt" | "unusable"> {
  const { visitor } = scene;
  const blank = seen.blank && visitor.inApp && (await staysBlank(scene));
  const trouble = visitor.traffic.takeTrouble();
  const { failures, exceptions, blocked } = trouble;
  reportBlocked(scene, trouble);
  // A page may write as it opens and still be worth a look. A control whose write was blocked cannot be judged.
  const opened = (scene.trail.at(-1)?.control.kind ?? "link") === "link";
  if (blocked.length > 0 && !opened) return "unusable";

  reportFailures(
    scene,
    failures.filter(({ method }) => !visitor.app.readOnly || method === "GET"),
  );
  const refused = failures.some(({ type, url }) => type === "document" && url === visitor.page.url());
  if (!visitor.traffic.thwarted) reportCrash(scene, trouble, blank && !refused);
  else if (blank || exceptions.length > 0) scene.report.doubt(`${scene.target}: it broke after a write was blocked.`);
  if (blank || refused || !visitor.inApp) return "unusable";
  return exceptions.length > 0 || failures.some(({ own, type }) => own && /fetch|xhr/.test(type)) ? "hurt" : "sound";
}

/** Accounts for what happened between moves, so that the next one is not blamed for it. */
export function examineLeftovers(scene: Scene): void {
  const trouble = scene.visitor.traffic.takeTrouble();
  reportBlocked(scene, trouble);
  if (scene.visitor.traffic.thwarted) return;
  reportFailures(
    scene,
    trouble.failures.filter(({ status = 0 }) => status >= 500),
  );
  reportCrash(scene, trouble, false);
}

function reportBlocked({ report, target }: Scene, { blocked }: Trouble): void {
  for (const write of blocked) {
    report.doubt(`${target}: needs a write that was blocked (${write.replace(/\?.*/, "")}).`);
  }
}

async function staysBlank({ visitor }: Scene): Promise<boolean> {
  const { traffic } = visitor;
  let quietSince = Date.now();
  const latest = quietSince + 4 * PATIENCE_MS.quiet;
  while (Date.now() - quietSince < PATIENCE_MS[traffic.threw ? "threw" : "quiet"] && Date.now() < latest) {
    await sleep(100);
    if (!(await visitor.ask(look)).blank) return false;
    if (traffic.loading) quietSince = Date.now();
  }
  return true;
}
