import { readFileSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { parse as parseIni } from "ini";
import { isReadable } from "./access.ts";
import { versionManagerVariables } from "./version-managers.ts";

export type Environment = Record<string, string>;

const PLAIN = ["LANG", "LC_ALL", "LC_CTYPE", "TZ", "OPENBLAS_CORETYPE"];

export const CERTIFICATE_VARIABLES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "PIP_CERT",
  "GIT_SSL_CAINFO",
  "npm_config_cafile",
];

/** These hold addresses, which may carry a user name, a password or a token. */
const ADDRESSES = [
  ...["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  "npm_config_registry",
  "NPM_CONFIG_REGISTRY",
  "PIP_INDEX_URL",
  "PIP_EXTRA_INDEX_URL",
  "UV_DEFAULT_INDEX",
  "UV_INDEX_URL",
];

/** The part of the user's environment that a confined process gets. Nothing that is not named here passes. */
export function allowedEnvironment(user: NodeJS.ProcessEnv): Environment {
  const source = { ...packageSettings(user.HOME), ...user };
  const allowed: Environment = versionManagerVariables(user);
  for (const name of [...PLAIN, ...CERTIFICATE_VARIABLES]) {
    if (source[name]) allowed[name] = source[name];
  }
  for (const name of ADDRESSES) {
    if (source[name]) allowed[name] = source[name].split(/\s+/).map(withoutCredentials).join(" ");
  }
  // Corepack, which stands behind many a pnpm and yarn, reads none of npm's settings.
  const registry = allowed.npm_config_registry ?? allowed.NPM_CONFIG_REGISTRY;
  if (registry) allowed.COREPACK_NPM_REGISTRY = registry.replace(/\/$/, "");
  const direct = directHosts(user);
  return { ...allowed, PATH: searchPath(user).join(delimiter), NO_PROXY: direct, no_proxy: direct };
}

/** A relative entry would find programs in whichever folder a process runs in, such as the workspace. */
export function searchPath(user: NodeJS.ProcessEnv): string[] {
  return [...new Set((user.PATH ?? "").split(delimiter).filter(isAbsolute))];
}

function directHosts(user: NodeJS.ProcessEnv): string {
  return [user.no_proxy ?? user.NO_PROXY, "localhost", "127.0.0.1", "::1"].filter(Boolean).join(",");
}

function withoutCredentials(address: string): string {
  return address.replace(/^([a-z][a-z0-9+.-]*:\/\/)?.*@/i, "$1").replace(/\?.*/, "");
}

/** npm's and pip's own files hold tokens, so they stay hidden and only these settings are passed on. */
function packageSettings(home = "/"): NodeJS.ProcessEnv {
  const read = (files: string[], section?: string): Record<string, unknown> => {
    const parsed = files.filter(isReadable).map((file) => parseIni(readFileSync(file, "utf8")));
    return Object.assign({}, ...parsed.map((each) => (section ? each[section] : each)));
  };
  const npm = read([join(home, ".npmrc")]);
  const pip = read(["/etc/pip.conf", join(home, ".pip/pip.conf"), join(home, ".config/pip/pip.conf")], "global");
  const settings = {
    npm_config_registry: npm.registry,
    npm_config_cafile: npm.cafile,
    PIP_INDEX_URL: pip["index-url"],
    PIP_CERT: pip.cert,
  };
  return Object.fromEntries(
    Object.entries(settings).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
  );
}
