import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Browsers } from "./browser.ts";
import { CERTIFICATE_VARIABLES, type Environment, searchPath } from "./environment.ts";
import { privateBeside } from "./installs.ts";
import { entriesOf, needsOf } from "./programs.ts";
import { managedInstalls } from "./version-managers.ts";

/** What every confined process may read, and the secrets inside it that it may not. */
export interface View {
  readable: string[];
  /** Symbolic links that lie outside what is readable, and lead into it. */
  links: string[];
  hidden: string[];
}

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu"];

// Named one by one, because the rest of /etc holds password hashes, private keys and services' settings.
const IN_ETC =
  /^(alternatives|ca-certificates.*|chromium\.d|crypto-policies|fonts|gai\.conf|group|host\.conf|hosts|ImageMagick.*|java.*|ld\.so\..*|ld-musl.*|localtime|mime\.types|nsswitch\.conf|os-release|debian_version|passwd|protocols|python3.*|resolv\.conf|services|timezone)$/;
const DEEPER_IN_ETC = [
  "chromium/chromium.conf",
  "maven/logging",
  "maven/m2.conf",
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "pki/ca-trust",
  "pki/tls/certs",
  "pki/tls/cert.pem",
];

const CREDENTIAL_FILE =
  /^(\.env.*|\.?npmrc|\.netrc|\.pypirc|\.git-credentials|credentials.*|id_[a-z0-9]+|.*\.(pem|key))$/;
/** Code that handles credentials, and the usual bundles of public certificates. */
const NOT_SECRET = /^(credentials.*\.([cm]?js|py|rb)|(ca)?cert\.pem)$/;

/** The planted bugs and their answers. A global install puts them among Node's libraries, where an evaluator could read. */
export const PLANTED_FOLDER = fileURLToPath(new URL("../../calibration", import.meta.url));

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** `secret` lists folders, such as the user's home and the run store, that must never be shown whole, and files to hide. */
export function viewOfMachine(environment: Environment, secret: string[], browsers?: Browsers): View {
  const named = existing(existing(secret).map((path) => realpathSync(path)));
  const secrets = named.filter((path) => statSync(path).isDirectory());
  const system = existing(SYSTEM);
  const inSystem = (path: string): boolean => system.some((folder) => isInside(folder, path));
  const secretsInSystem = secrets.filter(inSystem);
  const isSystem = (path: string): boolean => inSystem(path) && !secretsInSystem.some((each) => isInside(each, path));
  const etc = existing(
    [...readdirSync("/etc").filter((name) => IN_ETC.test(name)), ...DEEPER_IN_ETC].map((name) => `/etc/${name}`),
  );
  const certificates = CERTIFICATE_VARIABLES.flatMap((name) => environment[name] ?? []).filter(isAbsolute);
  const javaPrograms = environment.JAVA_HOME ? [join(environment.JAVA_HOME, "bin")] : [];
  const needs = needsOf({
    folders: [...searchPath(environment), ...javaPrograms],
    programs: [process.execPath, ...(browsers?.chromium ? [browsers.chromium] : [])],
    data: [...managedInstalls(environment), ...certificates, ...(browsers?.downloaded ?? [])],
    isRefused: (path) => secrets.some((each) => isInside(path, each)),
    isSystem,
  });
  const isMissing = (path: string): boolean => !isSystem(path) && !etc.some((shown) => isInside(shown, path));
  const needed = [...needs.paths].filter(isMissing);
  const installs = outermost(needed);
  const readable = [...system, ...etc, ...installs];
  const credentials = needed.filter((folder) => !certificates.includes(folder)).flatMap(credentialsIn);
  const localSettings = searchPath(environment).filter(inSystem).flatMap(privateBeside);
  const answers = readable.some((folder) => isInside(folder, PLANTED_FOLDER)) ? [PLANTED_FOLDER] : [];
  const files = named.filter((path) => !secrets.includes(path) && readable.some((shown) => isInside(shown, path)));
  return {
    readable,
    links: [...needs.links].filter((link) => isMissing(link) && !installs.some((shown) => isInside(shown, link))),
    hidden: existing([
      ...secretsInSystem,
      ...files,
      ...credentials,
      ...localSettings,
      ...answers,
      "/usr/etc/npmrc",
      "/usr/local/etc/npmrc",
    ]),
  };
}

function credentialsIn(folder: string): string[] {
  if (basename(folder) === "node_modules") return [];
  return entriesOf(folder)
    .filter((entry) => !entry.isSymbolicLink() && CREDENTIAL_FILE.test(entry.name) && !NOT_SECRET.test(entry.name))
    .map(({ name }) => join(folder, name));
}

function existing(paths: string[]): string[] {
  return [...new Set(paths)].filter((path) => existsSync(path));
}

function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  const liesInAnother = (path: string): boolean =>
    path !== sep && (all.has(dirname(path)) || liesInAnother(dirname(path)));
  return paths.filter((path) => !liesInAnother(path));
}
