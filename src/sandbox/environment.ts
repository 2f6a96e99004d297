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

const MIRRORS = [
  ...["npm_config_registry", "NPM_CONFIG_REGISTRY", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER"],
  ...["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"],
  "GOPROXY",
];

/** These hold addresses, which may carry a user name, a password or a token. */
const ADDRESSES = [
  ...["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  ...MIRRORS,
  "PIP_TRUSTED_HOST",
];

/** The part of the user's environment that a confined process gets. Nothing that is not named here passes. */
export function allowedEnvironment(user: NodeJS.ProcessEnv): Environment {
  const source = { ...packageSettings(user), ...user };
  const allowed: Environment = versionManagerVariables(user);
  for (const name of [...PLAIN, ...CERTIFICATE_VARIABLES]) {
    if (source[name]) allowed[name] = source[name];
  }
  for (const name of ADDRESSES) {
    if (source[name]) allowed[name] = source[name].split(/\s+/).map(withoutCredentials).join(" ");
  }
  // Corepack, Yarn from version 2 and pnpm from 11 read none of npm's variables, and uv reads none of pip's.
  const registry = allowed.npm_config_registry ?? allowed.NPM_CONFIG_REGISTRY;
  if (registry) {
    allowed.COREPACK_NPM_REGISTRY = registry.replace(/\/$/, "");
    allowed.YARN_NPM_REGISTRY_SERVER ??= allowed.COREPACK_NPM_REGISTRY;
    allowed.pnpm_config_registry = registry;
  }
  if (allowed.PIP_INDEX_URL && !allowed.UV_INDEX_URL) allowed.UV_DEFAULT_INDEX ??= allowed.PIP_INDEX_URL;
  if (allowed.PIP_EXTRA_INDEX_URL) allowed.UV_EXTRA_INDEX_URL ??= allowed.PIP_EXTRA_INDEX_URL;
  if (allowed.NODE_EXTRA_CA_CERTS === undefined && allowed.npm_config_cafile)
    allowed.NODE_EXTRA_CA_CERTS = allowed.npm_config_cafile;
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

/** Where the user's own package managers go, as the environment and their files say. The proxies keep their logins. */
export function packageSources(user: NodeJS.ProcessEnv): { mirrors: string[]; proxies: NodeJS.ProcessEnv } {
  const { npm, pip } = packageFiles(user);
  const source = { ...packageSettings(user), ...user };
  const scoped = Object.keys(npm).filter((name) => /^@.+:registry$/.test(name));
  const addresses = [...MIRRORS.map((name) => source[name]), ...scoped.map((name) => npm[name])];
  const inFiles = onlyText({
    HTTP_PROXY: npm.proxy || pip.proxy,
    HTTPS_PROXY: npm["https-proxy"],
    NO_PROXY: npm.noproxy,
  });
  return { mirrors: addresses.join(" ").match(/https?:\/\/[^\s,|]+/g) ?? [], proxies: { ...inFiles, ...user } };
}

/** npm's and pip's own files hold tokens, so they stay hidden and only these settings are passed on. */
function packageSettings(user: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { npm, pip } = packageFiles(user);
  return onlyText({
    npm_config_registry: npm.registry,
    npm_config_cafile: npm.cafile,
    PIP_INDEX_URL: pip["index-url"],
    PIP_EXTRA_INDEX_URL: pip["extra-index-url"],
    PIP_TRUSTED_HOST: pip["trusted-host"],
    PIP_CERT: pip.cert,
    ...otherRegistries(user),
  });
}

/** The registries that the user's files name for Yarn and uv alone. */
function otherRegistries({ HOME = "/", XDG_CONFIG_HOME }: NodeJS.ProcessEnv): Record<string, string | undefined> {
  const find = (file: string, setting: RegExp): string | undefined =>
    isReadable(file) ? setting.exec(readFileSync(file, "utf8"))?.[1] : undefined;
  const uv = join(XDG_CONFIG_HOME ?? join(HOME, ".config"), "uv/uv.toml");
  return {
    YARN_NPM_REGISTRY_SERVER: find(join(HOME, ".yarnrc.yml"), /^npmRegistryServer:\s*["']?(http[^\s"']+)/m),
    UV_DEFAULT_INDEX: find(uv, /^(?:index-)?url\s*=\s*["'](http[^"']+)/m),
  };
}

function packageFiles({ HOME = "/", ...user }: NodeJS.ProcessEnv): Record<"npm" | "pip", Record<string, unknown>> {
  const read = (files: (string | undefined)[]): string[] =>
    files.flatMap((file) => (file && isReadable(file) ? readFileSync(file, "utf8") : []));
  const pipFolders = [".pip", ".config/pip", "Library/Application Support/pip"];
  const pip = read([
    "/etc/pip.conf",
    ...pipFolders.map((folder) => join(HOME, folder, "pip.conf")),
    user.PIP_CONFIG_FILE,
  ])
    // In pip's files an indented line carries on the value above it.
    .map((text) => parseIni(text.replace(/\r?\n[ \t]+(?=[^\s=]+\r?$)/gm, " ")));
  const npmrc = user.NPM_CONFIG_USERCONFIG ?? user.npm_config_userconfig ?? join(HOME, ".npmrc");
  return {
    npm: parseIni(read([npmrc]).join()),
    pip: Object.assign({}, ...pip.map((file) => file.global), ...pip.map((file) => file.install)),
  };
}

function onlyText(settings: Record<string, unknown>): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(settings).flatMap(([name, value]) => (value && typeof value === "string" ? [[name, value]] : [])),
  );
}
