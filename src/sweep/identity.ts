import type { SweepFinding } from "../domain/qa/sweep-finding.ts";
import { WHEN_TRANSLATED } from "../domain/qa/sweep-finding.ts";

const CALENDAR =
  /\b((mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?|[ap]m)\b/gi;
/** The digest that a bundler puts in a file's name. Vite's may have no digit, but seldom has only small letters. */
const BUNDLE_HASH =
  /[.-](?=[\w-]{0,7}[A-Z\d])[\w-]{8}(?=(\.[a-z]+)?\.(m?js|css|wasm|png|jpe?g|svg|webp|avif|gif|woff2?|ttf)\b)/g;

/** A text without what changes from one start or build of an app to the next: hosts, digests, ids, numbers and dates. */
export function stableText(text: string): string {
  return text
    .replace(/\b(https?|wss?):\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?/g, "")
    .replace(/Robin Quil\w+/gi, "#")
    .replace(BUNDLE_HASH, "-#")
    .replace(/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "#")
    .replace(/(?<=[/=])(?=[\w-]*\d)[\w-]{8,}|\w*\d\w*/g, "#")
    .replace(CALENDAR, "#")
    .replace(/#([\s:,./+-]*#)+/g, "#");
}

/** A page's query and an anchor within it mostly hold its state. */
const stablePath = (path: string): string =>
  stableText(path.replace(/\?[^#]*|#(?!!?\/.).*/g, "").replace(/(?<=.)\/$/, ""));

function stablePlace(target: string): string {
  const [, path = "", rest = ""] = /^(\S*?)((?::? .*)?)$/s.exec(target) ?? [];
  return stablePath(path) + stableText(rest);
}

/** A minifier's names change with each build. */
const stableMessage = (message: string): string =>
  stableText(message.replace(/ \(\/[^\s)]*:\d+\)$/, "")).replace(
    /(?<![\w$]|reading '|setting ')[a-zA-Z_$#][\w$]?(?![\w$])/g,
    "#",
  );

/** What a finding shares with the same defect in another sweep, even of a later build, for each place that shows it. */
export function identitiesOf({ kind, target, detail, alsoAt = [] }: SweepFinding): string[] {
  const rule = kind === "accessibility" && /\(axe rule ([\w-]+)/.exec(detail)?.[1];
  if (rule) return [`${kind} ${rule}`];
  const request = kind === "failed-request" && / ([A-Z]+) (\S+) (answers \d+|gets no answer)[^"]*$/.exec(detail);
  if (request) return [`${kind} ${request[1]} ${stablePath(request[2] ?? "")} ${request[3]}`];
  const thrown = kind === "crash" && !target.endsWith(WHEN_TRANSLATED) && /\. Uncaught (.*)/.exec(detail)?.[1];
  return [target, ...alsoAt].map((place) => {
    // What sticks out furthest depends on the data.
    const [, path, width, what] = (kind === "overflow" && /^(\S+) at (\d+) px: (unreadable)?/.exec(place)) || [];
    if (path) return `${kind} ${stablePath(path)} ${width} ${what ?? "wide"}`;
    return `${kind} ${stablePlace(place)} ${thrown ? stableMessage(thrown) : ""}`;
  });
}
