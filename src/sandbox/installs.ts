import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";

// The root of an install may be a home or a project, so only the parts that hold code are shown.
const BESIDE: Record<string, string[]> = {
  bin: ["lib", "lib64", "libexec", "pyvenv.cfg"],
  libexec: ["bin", "lib"],
  shims: ["bin", "lib", "libexec", "versions", "version", "plugins", "installs", "pyenv.d", "rbenv.d", "nodenv.d"],
};

/** More parts, for a root that a file shows to be the install of a known tool. */
const KNOWN_INSTALLS: Record<string, string[]> = {
  "bin/node": ["include"],
  "bin/python3": ["include"],
  "bin/ruby": ["include"],
  "bin/initdb": ["share/postgresql"],
  "share/postgres.bki": ["share"],
  "share/git-core": ["share/git-core"],
  "lib/jvm.cfg": ["release", "include", "jmods", "conf/security", "conf/logging.properties", "conf/net.properties"],
  "bin/m2.conf": ["boot", "conf/logging"],
  "pkg/tool": ["VERSION", "go.env", "pkg", "src"],
  "conda-meta": ["conda-meta", "include", "share", "ssl", "etc/fonts"],
  Cellar: ["Cellar", "opt", "Frameworks", "include", "share", "etc/ca-certificates", "etc/openssl@3", "etc/fonts"],
};

const PRIVATE = ["conf", "config", "data", "keys", "logs", "private", "secrets"];

const PACKAGE_CODE = ["package.json", "node_modules", "bin", "dist", "lib", "build"];
const Package = z.object({
  bin: z.union([z.string().transform((file) => [file]), z.record(z.string(), z.string()).transform(Object.values)]),
  main: z.string().default("index.js"),
  files: z.array(z.string()).default(["src"]),
});

/** A folder of programs, and what they need beside it. Some of the paths may not exist. */
export function partsOfInstall(programs: string): string[] {
  const root = dirname(programs);
  const beside = BESIDE[basename(programs)];
  if (!beside) return [programs];
  const known = Object.entries(KNOWN_INSTALLS).flatMap(([mark, parts]) => (existsSync(join(root, mark)) ? parts : []));
  return [programs, ...[...beside, ...known].map((part) => join(root, part))];
}

/** Everything under /usr is shown, so there the settings and data of what was installed by hand are named instead. */
export function privateBeside(programs: string): string[] {
  if (!programs.startsWith("/usr/local/") || basename(programs) !== "bin") return [];
  const needed = partsOfInstall(programs).filter((part) => existsSync(part));
  return PRIVATE.map((name) => join(dirname(programs), name)).filter(
    (folder) => !needed.some((part) => part.startsWith(`${folder}/`)),
  );
}

/** What a program needs in order to run. A lone script needs nothing of the folder that it happens to lie in. */
export function partsOfProgram(program: string): string[] {
  const folder = dirname(program);
  const whole = outermostModules(program) ?? /^.*?\.app(?=\/Contents\/)/.exec(program)?.[0];
  if (whole) return [whole];
  if (existsSync(join(folder, "resources.pak")) || existsSync(join(folder, "headless_lib_data.pak"))) return [folder];
  return [program, ...partsOfPackage(program), ...(BESIDE[basename(folder)] ? partsOfInstall(folder) : [])];
}

/** An installed package finds its dependencies anywhere in here. */
export function outermostModules(path: string): string | undefined {
  return /^.*?\/node_modules(?=\/|$)/.exec(path)?.[0];
}

/** The code of the unpacked or linked Node package that names this file as its program. */
function partsOfPackage(program: string): string[] {
  for (let root = dirname(program); root !== "/"; root = dirname(root)) {
    if (!existsSync(join(root, "package.json"))) continue;
    try {
      const { bin, main, files } = Package.parse(JSON.parse(readFileSync(join(root, "package.json"), "utf8")));
      if (!bin.some((file) => join(root, file) === program)) return [];
      const named = [main, ...files].map((pattern) => join(root, pattern.replace(/\/?\*.*/, "")));
      return [...PACKAGE_CODE.map((part) => join(root, part)), ...named.filter((path) => path.startsWith(`${root}/`))];
    } catch {
      return [];
    }
  }
  return [];
}
