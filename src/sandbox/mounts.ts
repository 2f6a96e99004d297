import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import which from "which";
import { isReadable } from "./access.ts";
import { CERTIFICATE_VARIABLES, type Environment, searchPath } from "./environment.ts";

/** What every confined process may read, and the secrets inside it that it may not. */
export interface View {
  readable: string[];
  hidden: string[];
}

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu"];

// Named one by one, because the rest of /etc holds password hashes, private keys and services' settings.
const IN_ETC =
  /^(alternatives|ca-certificates.*|crypto-policies|fonts|gai\.conf|group|host\.conf|hosts|java.*|ld\.so\..*|localtime|mime\.types|nsswitch\.conf|os-release|debian_version|passwd|protocols|python3.*|resolv\.conf|services|timezone)$/;
const CERTIFICATES = [
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "pki/ca-trust",
  "pki/tls/certs",
  "pki/tls/cert.pem",
];

// The parts of an install root that its programs need. The root itself may be a home or a project, so it stays hidden.
const BESIDE_BIN = ["lib", "lib64", "libexec", "include", "pyvenv.cfg", "conf"];
const BESIDE_SHIMS = ["bin", "libexec", "versions", "version", "plugins", "installs", "pyenv.d", "rbenv.d", "nodenv.d"];
const TOOLS = ["node", "npm", "npx", "pnpm", "yarn", "python3", "pip", "uv", "git", "bash"];
const CREDENTIAL_FILE =
  /^(\.env.*|\.?npmrc|\.netrc|\.pypirc|\.git-credentials|credentials.*|id_[a-z0-9]+|.*\.(pem|key))$/;

/** The planted bugs and their answers. A global install puts them among Node's libraries, where an evaluator could read. */
export const PLANTED_FOLDER = fileURLToPath(new URL("../../calibration", import.meta.url));

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** `secret` lists folders, such as the user's home and the run store, that must never be shown whole. */
export function viewOfMachine(environment: Environment, secret: string[]): View {
  const secrets = existing(secret).flatMap((path) => [path, realpathSync(path)]);
  const holdsSecret = (path: string): boolean => secrets.some((each) => isInside(realpathSync(path), each));
  const system = existing(SYSTEM);
  const inSystem = (path: string): boolean => system.some((folder) => isInside(folder, path));
  const needsShowing = (path: string): boolean =>
    !holdsSecret(path) && (!inSystem(path) || secrets.some((each) => inSystem(each) && isInside(each, path)));

  const etc = [...readdirSync("/etc").filter((name) => IN_ETC.test(name)), ...CERTIFICATES].map(
    (name) => `/etc/${name}`,
  );
  const certificates = CERTIFICATE_VARIABLES.flatMap((name) => environment[name] ?? []).filter(isAbsolute);
  const programs = programFolders(environment).filter(isReadable).filter(needsShowing);
  const toolchains = existing([...programs.flatMap(withInstallRoot), ...managedInstalls(environment)]);
  const credentials = programs.flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => CREDENTIAL_FILE.test(name))
      .map((name) => join(folder, name)),
  );
  const readable = outermost([...system, ...existing(etc)]).concat(
    outermost([...toolchains, ...existing(certificates)].filter(needsShowing)).filter(
      (path) => !etc.some((shown) => isInside(shown, path)),
    ),
  );
  const answers = readable.some((folder) => isInside(folder, PLANTED_FOLDER)) ? [PLANTED_FOLDER] : [];
  return {
    readable,
    hidden: existing([
      ...secrets.filter(inSystem),
      ...credentials,
      ...answers,
      "/usr/etc/npmrc",
      "/usr/local/etc/npmrc",
    ]),
  };
}

function programFolders(environment: Environment): string[] {
  // A program on PATH is often a link into an install somewhere else.
  const linked = TOOLS.flatMap((tool) => which.sync(tool, { path: environment.PATH, nothrow: true }) ?? []);
  const real = [...linked, process.execPath].map((program) => dirname(realpathSync(program)));
  return existing([...searchPath(environment).map((folder) => `${folder}/.`), ...real]).map((folder) => join(folder));
}

function withInstallRoot(folder: string): string[] {
  const needed = { bin: BESIDE_BIN, shims: BESIDE_SHIMS }[basename(folder)] ?? [];
  return [folder, ...needed.map((name) => join(dirname(folder), name))];
}

function managedInstalls({ RUSTUP_HOME, VOLTA_HOME }: Environment): string[] {
  return [RUSTUP_HOME, VOLTA_HOME].flatMap((root) => root ?? []);
}

function existing(paths: string[]): string[] {
  return [...new Set(paths)].filter((path) => existsSync(path));
}

function outermost(paths: string[]): string[] {
  return [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isInside(other, path)));
}
