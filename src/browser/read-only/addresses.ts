import {
  AMBIGUOUS,
  CHANGING,
  DESTRUCTIVE,
  OPENING,
  READING,
  RECORDS,
  TITLES,
  UNSPACED,
  UNSPACED_TITLE,
  VIEW_PARTS,
  wordsOf,
} from "./vocabulary.ts";

const STATIC_FILE =
  /\.([cm]?[jt]sx?|vue|svelte|s?css|map|wasm|svg|png|jpe?g|gif|webp|avif|ico|woff2?|[ot]tf|mp[34]|webm|pdf|md)$/i;
const PAGE_ENDING = /\.(html?|php|aspx?|ashx|jsp|cgi|do|action|json|xml)$/i;
/** Parameters whose value names what the server is to do. */
const ACTION_KEY = /^_?(a|act|action|cmd|command|do|event|fn|func|function|method|mode|op|operation|task|submit)$/i;
/** Parameters that choose what is shown, or where to go afterwards. */
const VIEW_KEY =
  /^(q|s|query|search|term|keywords?|tags?|category|filter|sort|order|status|state|tab|folder|page|per_?page|limit|offset|lang|locale|next|from|ref|(redirect|return|callback)\w*|utm_\w+|_rsc)$/i;
/** "deleteitem.php" and "userdelete", but not "deleted" or "remover". */
const GLUED = /^(delete|remove|destroy|purge)(?!([drs]|ed|rs|ditems|dmessages)$)|(delete|remove|logout)$/;
const SHORT_FORMS = ["del", "rm"];

/**
 * Whether an address says that a GET of it changes something. `home` is the address that the user gave, whose own words
 * say nothing. `isCall` is for a script's request, which is never a form to look at.
 */
export function addressChanges(address: string, home: string, isCall = false): boolean {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) return false;
  const start = new URL(home);
  const [route = "", routeQuery] = /^#!?\//.test(url.hash) && url.hash !== start.hash ? url.hash.split("?") : [];
  const parameters = [...url.searchParams, ...new URLSearchParams(routeQuery)];
  const given = segmentsOf(start.pathname);
  const path = segmentsOf(url.pathname);
  const isUnderHome = given.every((segment, index) => segment === path[index]);
  const isHome = isUnderHome && path.length === given.length && url.search === start.search;
  const segments = [
    ...(STATIC_FILE.test(url.pathname) && !path.slice(0, -1).some(isId)
      ? []
      : path.slice(isUnderHome ? given.length : 0)),
    ...segmentsOf(route).slice(1),
  ];
  const isAimed = namesRecord(url);
  return (
    segments.some(
      (segment, index) =>
        !isTitle(segment, [...given, ...segments.slice(0, index)]) && orders(segment, isAimed, isCall),
    ) ||
    (isHome ? [...new URLSearchParams(routeQuery)] : parameters).some(([key, value]) => parameterChanges(key, value))
  );
}

/** Whether it points at one thing, by an id or a parameter, and not at a place such as /trash or /archive/2024. */
export function namesRecord(url: URL): boolean {
  const segments = segmentsOf(`${url.pathname}/${url.hash.slice(1)}`);
  const isDated = /\/(19|20)\d\d(\/\d\d?){0,2}\/?$/.test(url.pathname);
  return (!isDated && segments.some(isId)) || [...url.searchParams.keys()].some((key) => !VIEW_KEY.test(key));
}

export function isArticle(url: URL): boolean {
  const segments = segmentsOf(url.pathname);
  return url.search === "" && isTitle(segments.at(-1) ?? "", segments.slice(0, -1));
}

const isId = (segment: string): boolean => /\d/.test(segment) && !/^v\d+$/i.test(segment);

function segmentsOf(path: string): string[] {
  // Unlike decodeURIComponent, this accepts a stray percent sign.
  const decoded = (segment: string): string =>
    new URLSearchParams(`s=${segment.replaceAll("&", "%26")}`).get("s") ?? "";
  return path.split("/").filter(Boolean).map(decoded);
}

/** "how-to-remove-stains" anywhere, and "remove-wine-stains" in a blog. */
function isTitle(segment: string, folders: string[]): boolean {
  const words = wordsOf(segment.replace(PAGE_ENDING, "")).filter((word) => !/^\d/.test(word));
  if (UNSPACED_TITLE.test(segment)) return true;
  if (words.length < 3) return false;
  if (TITLES.starts(words)) return true;
  return folders.some((folder) => READING.is(wordsOf(folder))) && /[- ]/.test(segment) && !RECORDS.isIn(words);
}

function destroys(words: string[]): boolean {
  const isShortForm = words.length <= 2 && words.some((word) => SHORT_FORMS.includes(word));
  return isShortForm || DESTRUCTIVE.isIn(words) || words.some((word) => GLUED.test(word) || UNSPACED.test(word));
}

function orders(text: string, isAimed: boolean, isCall: boolean): boolean {
  const words = wordsOf(text.replace(PAGE_ENDING, "")).filter((word) => !/^\d/.test(word));
  const isOfView = words.length === 2 && VIEW_PARTS.ends(words) && /^(clear|reset|toggle)$/.test(words[0] ?? "");
  const isForgotten = !isAimed && words.includes("password") && words.includes("reset");
  if (isOfView || isForgotten) return false;
  if (destroys(words)) return true;
  const lists = [CHANGING, ...(isAimed || isCall ? [OPENING] : []), ...(isAimed ? [AMBIGUOUS] : [])];
  return words.length <= 4 && lists.some((list) => list.starts(words) || (words.length <= 2 && list.ends(words)));
}

function parameterChanges(key: string, value: string): boolean {
  if (key === "query" && /^\s*mutation\b.*\{/s.test(value)) return true;
  if (VIEW_KEY.test(key) && !/^\/?\w+\/\S+$/.test(key === "q" || key === "page" ? value : "")) {
    return key === "page" && destroys(wordsOf(value).slice(0, 2));
  }
  if (ACTION_KEY.test(key)) return /^(post|put|patch)$/i.test(value) || orders(value, true, true);
  const isSwitch = /^(true|false|0)$/i.test(value) || /^(show|hide|include|with|is|only)/i.test(key);
  const words = wordsOf(value);
  return (value !== "false" && orders(key, !isSwitch, false)) || (words.length <= 4 && destroys(words));
}
