import { parse } from "dotenv";
import type { Folder } from "./folder.ts";

const EXAMPLES = [
  ".env.example",
  ".env.sample",
  ".env.template",
  ".env.dist",
  ".env.local.example",
  "example.env",
  "env.example",
];
/** The harness sets these, or they would change what is installed. */
const NOT_TAKEN = /^(PORT|HOST|HOSTNAME|PATH|HOME|DATA_DIR|NODE_ENV|ANTHROPIC_.*|SMTP_.*)$/;
/** These sign the app's own sessions, so any value will do. */
const OWN_SECRET =
  /\b(?:(?:DJANGO|FLASK|APP|SESSION|JWT|AUTH|NEXTAUTH|BETTER_AUTH|COOKIE|CSRF)_SECRET(?:_KEY)?|SECRET_KEY|NUXT_SESSION_PASSWORD)\b/g;
const OWN_ADDRESS = /^((NEXT_|NUXT_)?PUBLIC_|VITE_)?((NEXTAUTH|AUTH|BETTER_AUTH|APP|SITE)_URL|ORIGIN)$/;
const PLACEHOLDER = /^$|your|^<.*>$|^\[.*\]$|xxx|\.\.\.|change[-_ ]?(me|this)|replace|placeholder|example\.com/i;

/** A setting that goes into the page, and has no default beside it. */
const READ_BY_PAGE = /\.env\.((?:VITE|NEXT_PUBLIC|PUBLIC|REACT_APP)_\w+)\b(?!\s*(?:\|\||\?|&&|[=!]=))/g;

export const SOURCE_FILE = /\.([cm]?[jt]sx?|vue|svelte|astro|py)$/;

export interface Variables {
  env: Record<string, string>;
  /** The settings for which it has no real value. */
  unset: string[];
}

/** What a developer would put in `.env` on their first day. `ownUrl` is the variable that holds the app's address. */
export function variablesOf(folder: Folder, ownUrl: string): Variables {
  const places = [folder, ...folder.parents].reverse();
  const read = (names: string[]): Record<string, string> =>
    Object.assign({}, ...places.map((place) => parse(place.read(place.first(...names)))));
  const [example, committed] = [read(EXAMPLES), read([".env"])];
  const source = folder.sources(SOURCE_FILE).map((file) => folder.read(file));
  const secrets = new Set([...source, ...Object.keys(example)].join("\n").match(OWN_SECRET));
  const variables: Variables = { env: {}, unset: [] };
  for (const name of new Set([...Object.keys(example), ...secrets])) {
    const value = example[name] ?? "";
    if (!/^[a-z_]\w*$/i.test(name) || NOT_TAKEN.test(name) || name in committed) continue;
    if (secrets.has(name)) variables.env[name] = "for-tests-only-and-no-secret-0123456789";
    else if (OWN_ADDRESS.test(name)) variables.env[name] = `$${ownUrl}`;
    else {
      if (PLACEHOLDER.test(value)) variables.unset.push(name);
      variables.env[name] = value.replace(/\$(?!\{\w+\})/g, "$$$$");
    }
  }
  const defined = { ...example, ...committed, ...read([".env.production"]), ...read([".env.local"]) };
  const needed = new Set([...source.join("\n").matchAll(READ_BY_PAGE)].map(([, name = ""]) => name));
  variables.unset.push(...[...needed].filter((name) => !(name in defined)));
  return variables;
}
