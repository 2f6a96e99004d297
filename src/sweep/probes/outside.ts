// The sweep often runs where other sites cannot be reached. This decides what their absence can explain, and what not.
import type { PageRequest } from "../../browser/page-watcher.ts";
import type { Visitor } from "../visitor.ts";

const TRACKERS =
  /analytics|googletag|doubleclick|adsbygoogle|plausible|segment\.(com|io)|mixpanel|amplitude|hotjar|clarity\.ms|sentry|posthog|umami|matomo|fathom|goatcounter|facebook\.net|insights\.|telemetry|\/\/[^/]*\b(stats|metrics|track(er|ing)?|beacon|pixel|ads)\b|\/(collect|track(er|ing)?|beacon|pixel|ads)(\.[\w.]+)?$/i;
/** A file with such a name may be the app itself, served from elsewhere. */
const BUNDLE = /\/(app|main|index|bundle|vendors?|runtime|common|libs?|all)\b[^/]*$/i;
const CHUNK = /[/.-](?=[a-z]*\d)[\da-z_]{8,}\.m?js$/i;
const PACKAGE = /@\d|\/(npm|libs)\/|unpkg/;
/** Globals that are not named after their files. */
const ALIASES: Record<string, RegExp> = {
  $: /jquery|zepto|cash/,
  _: /lodash|underscore/,
  fbq: /facebook/,
  ga: /analytics/,
  hljs: /highlight/,
  saveAs: /filesaver|file-saver/,
  tf: /tfjs|tensorflow/,
};
const LOADING = /\b(fetch|load(ing|ed)?|network)\b|^Event$/i;

const withoutQuery = (url: string): string => url.replace(/[?#].*/, "");

/** Counts visits or shows adverts, so that nothing waits for it. */
export const isTracker = (url: string): boolean => TRACKERS.test(withoutQuery(url));

function isNamed(url: string, name: string): boolean {
  const address = withoutQuery(url).toLowerCase();
  const words = address
    .split(/[^a-z\d]+/)
    .filter((word) => !/^(https?|static|script|index|assets|dist|main)$/.test(word));
  const lower = name.toLowerCase();
  if (Object.hasOwn(ALIASES, name) && ALIASES[name]?.test(address)) return true;
  if (name.length <= 3) return words.some((word) => word === lower || word === `${lower}js`);
  return words.join("").includes(lower) || words.some((word) => word.length >= 4 && lower.includes(word));
}

interface MissingScript {
  url: string;
  /** The page waits for it, and so may count on it. */
  isNeeded: boolean;
  /** It may hold any of the app's code, or the app's code could not run without it. */
  isVital: boolean;
}

/** What this document asked of other sites in vain. */
export class Outside {
  private constructor(
    private readonly visitor: Visitor,
    private readonly scripts: MissingScript[],
  ) {}

  static async of(visitor: Visitor): Promise<Outside> {
    const { missing, stoppedBy } = visitor.requestLog;
    const urls = missing.filter(({ type }) => type === "script").map(({ url }) => url);
    const elements = urls.length > 0 && visitor.inApp ? await visitor.ask(failedScripts) : [];
    const lostModule = elements.some(({ src, type }) => type === "module" && (!src || visitor.requestLog.isOwn(src)));
    const scripts = urls.map((url) => {
      const element = elements.find(({ src }) => src === url);
      const file = withoutQuery(url);
      const isNeeded = !isTracker(url) && (!element?.async || CHUNK.test(file));
      const isApp = isNeeded && (CHUNK.test(file) || (BUNDLE.test(file) && !PACKAGE.test(file)));
      return { url, isNeeded, isVital: isApp || url === stoppedBy || (lostModule && !element) };
    });
    return new Outside(visitor, scripts);
  }

  /** The address of something of these types that the page may well depend on. */
  lacks(...types: string[]): string | undefined {
    const isNeeded = ({ type, url }: PageRequest): boolean =>
      type === "script"
        ? this.scripts.some((script) => script.url === url && (script.isNeeded || script.isVital))
        : !isTracker(url);
    return this.visitor.requestLog.missing.find((request) => types.includes(request.type) && isNeeded(request))?.url;
  }

  /** The address of styles that the page lacks. A font is not counted, since it moves things only a little. */
  lacksStyles(): string | undefined {
    const sheet = this.visitor.requestLog.missing.find(({ type, url }) => type === "stylesheet" && !/font/.test(url));
    return (sheet ?? this.scripts.find(({ url, isVital }) => isVital || /tailwind|twind|unocss/.test(url)))?.url;
  }

  /** The address whose absence may have caused an exception. `file` threw it, and `failures` came just before. */
  async excuseFor({ message }: Error, file: string | undefined, failures: PageRequest[]): Promise<string | undefined> {
    const vital = this.scripts.find(({ isVital }) => isVital)?.url;
    const named = (names: string[], scripts = this.scripts): string | undefined =>
      scripts.find(({ url }) => names.some((name) => isNamed(url, name)))?.url;

    const global = /^(\S+) is not defined/.exec(message)?.[1];
    // A library's global mostly has a capital letter, whatever its file is called.
    if (global) return named([global]) ?? vital ?? (/^[A-Z]/.test(global) ? this.lacks("script") : undefined);
    if (/undefined|null|not a (function|constructor)|before initialization/.test(message)) {
      const service = this.lacks("fetch", "xhr");
      if (vital ?? service) return vital ?? service;
      const needed = this.scripts.filter(({ isNeeded }) => isNeeded);
      // A plugin adds its methods to what is there already.
      const callee = /^(\S+) is not a (function|constructor)/.exec(message)?.[1]?.match(/[\w$]+/g) ?? [];
      const code = file && this.scripts.length > 0 ? await this.visitor.requestLog.codeAt(file) : "";
      const absent = (pattern: RegExp): Promise<string[]> =>
        this.visitor.ask((names) => names.filter((name) => !(name in window)), [...new Set(code.match(pattern))]);
      return (
        named(callee) ??
        named(await absent(/(?<=\b(?:window|globalThis)\.)[\w$]+(?=[.(])/g)) ??
        named(await absent(/(?<=\b(?:window\.|globalThis\.|typeof ))[\w$]{3,}/g), needed)
      );
    }
    // An app may throw in its own words when a call fails, or when a library is not there.
    const isLoading = LOADING.test(message);
    const types = isLoading ? /fetch|xhr|script|image|media|other/ : /fetch|xhr/;
    const latest = failures.find(({ own, type, url }) => !own && types.test(type) && !isTracker(url))?.url;
    const mentioned =
      this.scripts.find(({ url }) => message.includes(url))?.url ?? named(message.match(/\b[A-Z]\w{2,}/g) ?? []);
    return latest ?? vital ?? mentioned ?? (isLoading ? this.lacks("fetch", "xhr") : undefined);
  }
}

function failedScripts(): { src: string; type: string; async: boolean }[] {
  return window.__sweep.failedScripts.map(({ src, type, async }) => ({ src, type, async }));
}
