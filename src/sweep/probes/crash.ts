import type { Scene } from "../scene.ts";
import type { Trouble } from "../traffic.ts";

/** The browser's own complaints: about its permissions, devices and cancelled work, not about the app's code. */
const NOT_THE_APPS =
  /ResizeObserver loop|^(NotAllowed|Abort|NotReadable)Error|device not found|no supported sources?|^Script error|WebGL|service ?worker/i;
const NETWORK = /failed to (fetch|load)|network ?error|load failed|dynamically imported|loading chunk/i;
/** What code says when a library that it counts on is not there. */
const ABSENCE = /undefined|null|not a (function|constructor)/;

/** Reports uncaught exceptions and a blank page, unless something outside the app can explain them. */
export function reportCrash(scene: Scene, { exceptions, failures }: Trouble, blank: boolean): void {
  const { traffic } = scene.visitor;
  const excuseFor = (error: Error): string | undefined => {
    const thrownIn = error.stack?.match(/https?:\/\/[^\s)]+?(?=:\d+:\d+)/g) ?? [];
    if (thrownIn.length > 0 && !thrownIn.some(traffic.isOwn)) return scene.lacks("script", "fetch", "xhr");
    if (NETWORK.test(error.message) || thrownIn.length === 0) return traffic.missing.at(-1)?.url;
    if (/not defined/.test(error.message)) return scene.lacks("script");
    if (ABSENCE.test(error.message)) return scene.lacks("script", "fetch", "xhr");
    // An app may throw in its own words when a call fails.
    return failures.find(({ own, type }) => !own && /script|fetch|xhr/.test(type))?.url;
  };

  const thrown = exceptions.filter(({ name, message }) => !NOT_THE_APPS.test(`${name}: ${message}`));
  for (const error of thrown) {
    const message = `${error.name || "Error"}: ${error.message.split("\n")[0]}`.slice(0, 300);
    const excuse = excuseFor(error);
    if (excuse) scene.excuse(`it threw "${message}"`, excuse);
    // A request that got no answer is reported as that.
    if (excuse || NETWORK.test(message)) continue;
    const place = error.stack?.match(/https?:\/\/[^/]+(\/[^\s)]*:\d+):\d+/)?.[1];
    const seen = `${blank ? "The page goes blank. " : ""}Uncaught ${message}${place ? ` (${place})` : ""}`;
    const identity = blank ? `${scene.path} ${message}` : `${message} ${place}`;
    scene.found({ kind: "crash", severity: "error", seen, identity });
  }
  if (!blank || thrown.some((error) => excuseFor(error) || !NETWORK.test(error.message))) return;
  const excuse = scene.lacks("script", "fetch", "xhr", "document");
  if (excuse) scene.excuse("the page is blank", excuse);
  else scene.found({ kind: "crash", severity: "error", seen: "The page is blank.", identity: scene.path });
}
