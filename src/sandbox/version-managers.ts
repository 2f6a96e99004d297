import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { isReadable } from "./access.ts";

type Variables = Record<string, string>;

/** Version managers find their installs through these, or else under the user's real home. */
const ROOTS = {
  PYENV_ROOT: ".pyenv",
  NODENV_ROOT: ".nodenv",
  RBENV_ROOT: ".rbenv",
  RUSTUP_HOME: ".rustup",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
  VOLTA_HOME: ".volta",
};
const CHOICE = /^((PYENV|NODENV|RBENV|(ASDF|MISE)_\w+)_VERSION|RUSTUP_TOOLCHAIN|JAVA_HOME)$/;

const Version = z.union([z.string(), z.object({ version: z.string() }).transform(({ version }) => version)]);
const Versions = z.union([Version, z.array(Version).transform((versions) => versions.join(" "))]);
const MiseConfig = z.object({ tools: z.record(z.string(), Versions.catch("")) });

/** What lets a shim find the user's own version of a tool from a home that is not theirs. */
export function versionManagerVariables(user: NodeJS.ProcessEnv): Variables {
  const home = user.HOME ?? "/";
  const roots = Object.entries(ROOTS)
    .map(([name, folder]) => [name, user[name] ?? join(home, folder)] as const)
    .filter(([, root]) => existsSync(root));
  const listed = toolVersions(join(home, ".tool-versions"));
  const miseConfig = join(user.XDG_CONFIG_HOME ?? join(home, ".config"), "mise/config.toml");
  const variables: Variables = Object.fromEntries(roots);
  return {
    ...variables,
    ...(variables.ASDF_DATA_DIR && asVariables("ASDF", listed)),
    ...(variables.MISE_DATA_DIR && asVariables("MISE", [...listed, ...miseVersions(miseConfig)])),
    ...Object.fromEntries(
      Object.entries(user).flatMap(([name, value]) => (CHOICE.test(name) && value ? [[name, value]] : [])),
    ),
  };
}

/** The installs of managers whose shims are programs of their own, and so do not lead there. */
export function managedInstalls({ RUSTUP_HOME, VOLTA_HOME }: Variables): string[] {
  return [RUSTUP_HOME, VOLTA_HOME].flatMap((root) => root ?? []);
}

function asVariables(manager: string, versions: string[][]): Variables {
  const named = versions.filter(([tool = "", version]) => /^[\w-]+$/.test(tool) && version);
  return Object.fromEntries(
    named.map(([tool = "", ...chosen]) => [
      `${manager}_${tool.toUpperCase().replaceAll("-", "_")}_VERSION`,
      chosen.join(" "),
    ]),
  );
}

function toolVersions(file: string): string[][] {
  const lines = isReadable(file) ? readFileSync(file, "utf8").split("\n") : [];
  return lines.map((line) => line.replace(/#.*/, "").trim().split(/\s+/));
}

/** The file itself stays hidden, since its `[env]` holds secrets. */
function miseVersions(file: string): string[][] {
  try {
    return Object.entries(MiseConfig.parse(parseToml(readFileSync(file, "utf8"))).tools);
  } catch {
    return [];
  }
}
