import { posix } from "node:path";
import picomatch from "picomatch";
import semver from "semver";
import { parse as parseYaml } from "yaml";
import { z } from "zod";
import type { Folder } from "./folder.ts";
import { inFolder, literal, word } from "./program.ts";

/** Where a package manager or a Node that the machine may lack is installed. */
const TOOLS = ".whetstone-tools";
const WORKSPACE_DEPTH = 4;
const LOCKS = ["pnpm-lock.yaml", "yarn.lock", "package-lock.json", "npm-shrinkwrap.json", "bun.lock", "bun.lockb"];

const names = z.record(z.string(), z.string().catch("")).catch({});
const patterns = z.array(z.string().min(1)).catch([]);
const Package = z.object({
  name: z.string().catch(""),
  main: z.string().catch(""),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  engines: names,
  volta: names,
  packageManager: z.string().catch(""),
  workspaces: z.union([z.object({ packages: patterns }).transform(({ packages }) => packages), patterns]).catch([]),
});
export type Package = z.infer<typeof Package>;

export const packageIn = (folder: Folder): Package => folder.parse("package.json", JSON.parse, Package);

export const dependenciesOf = ({ dependencies, devDependencies }: Package): string[] =>
  Object.keys({ ...dependencies, ...devDependencies });

/** Whether `top` is a workspace that has `member` among its packages. */
export function isMember(top: Folder, member: Folder): boolean {
  const listed = top.parse("pnpm-workspace.yaml", parseYaml, z.object({ packages: patterns })).packages;
  const all = [...listed, ...packageIn(top).workspaces].map((pattern) => pattern.replace(/\/$/, ""));
  const matches = (pattern: string): boolean => pattern !== "" && picomatch.isMatch(top.pathTo(member), pattern);
  const isLeftOut = all.some((pattern) => pattern.startsWith("!") && matches(pattern.slice(1)));
  return member.has("package.json") && !isLeftOut && all.some((each) => !each.startsWith("!") && matches(each));
}

/** These download a program as they are installed, from a host that the sandbox refuses. No app needs it to start. */
const SKIPS_DOWNLOAD: Record<string, Record<string, string>> = {
  cypress: { CYPRESS_INSTALL_BINARY: "0" },
  puppeteer: { PUPPETEER_SKIP_DOWNLOAD: "1" },
  chromedriver: { CHROMEDRIVER_SKIP_DOWNLOAD: "true" },
  electron: { ELECTRON_SKIP_BINARY_DOWNLOAD: "1" },
  "@sentry/cli": { SENTRYCLI_SKIP_DOWNLOAD: "1" },
};

/** These are compiled when their binaries cannot be downloaded. Behind a mirror, neither can the headers. */
const NATIVE = "better-sqlite3|sqlite3|bcrypt|argon2|node-gyp";
const OWN_HEADERS = `prefix=$(node -p 'path.resolve(process.execPath, "../..")'); for dir in "$prefix" "$prefix"/node_modules/node-*; do if [ -f "$dir/include/node/node.h" ]; then export npm_config_nodedir="$dir"; fi; done`;

/** Whether a package is among a project's dependencies, or theirs. */
const isInstalled = (places: Folder[], names: string): boolean =>
  places.some((each) =>
    new RegExp(`[\\s"'/](${names})["@]`).test(each.read("package.json") + each.read(each.first(...LOCKS))),
  );

/** Keeps an install from failing over what the running app does not need. */
function installSettings(places: Folder[]): Record<string, string> {
  const skips = Object.entries(SKIPS_DOWNLOAD).filter(([name]) => isInstalled(places, name));
  const isStrict = places.some((each) => /^engine-strict\s*=\s*true/m.test(each.read(".npmrc")));
  return Object.assign(isStrict ? { npm_config_engine_strict: "false" } : {}, ...skips.map(([, env]) => env));
}

interface Manager {
  name: "npm" | "pnpm" | "yarn" | "bun";
  /** The package that holds it. */
  from?: string;
  install: string;
  env?: Record<string, string>;
  /** The versions of Node that it runs on. */
  node?: string;
}

function managerOf(top: Folder): Manager {
  const { packageManager, scripts, workspaces } = packageIn(top);
  const [, declared, version] = /^(npm|pnpm|yarn|bun)(?:@[\^~]?(\d[\w.-]*))?/.exec(packageManager) ?? [];
  const lock = top.first(...LOCKS, "pnpm-workspace.yaml", ".yarnrc.yml") ?? "";
  // Many a template leaves a lock file of bun's in a project that is installed with npm.
  const needsBun =
    /\bbunx?\s/.test(Object.values(scripts).join("\n")) || (lock.startsWith("bun") && workspaces.length > 0);
  const name = declared ?? /pnpm|yarn/.exec(lock)?.[0] ?? (needsBun ? "bun" : "npm");
  if (name === "pnpm") return pnpm(top, version);
  if (name === "yarn") return yarn(top, version);
  if (name === "bun") return { name, from: `bun@${version ?? 1}`, install: "bun install --no-save" };
  // Unlike `npm ci`, this takes a lock file that has fallen behind, and leaves it as it is.
  return { name: "npm", install: "npm install --no-save || npm install --no-save --legacy-peer-deps" };
}

function pnpm(top: Folder, declared?: string): Manager {
  const format = /^lockfileVersion: ['"]?(\d+)/m.exec(top.read("pnpm-lock.yaml"))?.[1];
  const settings = top.read("package.json") + top.read("pnpm-workspace.yaml");
  // From version 10 on, pnpm builds only the dependencies that the project lists.
  const listsBuilds = /BuiltDependencies|allowBuilds/.test(settings) || /^(?!packages|catalog)\w+:/m.test(settings);
  const version = declared ?? { 5: "7", 6: "8" }[format ?? ""] ?? (listsBuilds ? "10" : "9");
  return {
    name: "pnpm",
    from: `pnpm@${version}`,
    install: "pnpm install --no-frozen-lockfile",
    env: { pnpm_config_verify_deps_before_run: "false" },
    node: /^11\b/.test(version) ? ">=22.13" : undefined,
  };
}

function yarn(top: Folder, declared?: string): Manager {
  const format = Number(/^__metadata:\s+version: (\d+)/m.exec(top.read("yarn.lock"))?.[1] ?? 0);
  const byFiles = format > 0 ? (format < 8 ? 3 : 4) : top.has(".yarnrc.yml") && !top.has("yarn.lock") ? 4 : 1;
  const major = declared ? Number.parseInt(declared, 10) : byFiles;
  if (major === 1) return { name: "yarn", from: "yarn@1", install: "yarn install --pure-lockfile --ignore-engines" };
  return {
    name: "yarn",
    from: `@yarnpkg/cli-dist@${major}`,
    install: "yarn install --no-immutable",
    // Plug'n'Play would keep the packages in a home folder, and each copy of the app has its own.
    env: { YARN_NODE_LINKER: "node-modules", YARN_ENABLE_TELEMETRY: "0" },
  };
}

/** What the lock file says of the Node that a package needs. */
function enginesInLock(top: Folder, name: string): string | undefined {
  const inNpm = new RegExp(`^ {4}"node_modules/${name}": \\{\\n(?: {6}.*\\n)*? {8}"node": "(.+)"`, "m");
  const inPnpm = new RegExp(`^ {2}['/]?${name}@.*\\n(?: {4}.*\\n)*? {4}engines: \\{node: '?([^',}]+)`, "m");
  return (inNpm.exec(top.read("package-lock.json")) ?? inPnpm.exec(top.read("pnpm-lock.yaml")))?.[1];
}

/** The first major version of a framework that no longer runs on Node 20. */
const PAST_NODE_20: Record<string, number> = { nuxt: 4, astro: 6, "@sveltejs/kit": 3, "@react-router/dev": 8 };

function enginesOfMajor(folder: Folder, name: string): string | undefined {
  const { dependencies, devDependencies } = packageIn(folder);
  const major = Number(/\d+/.exec(dependencies[name] ?? devDependencies[name] ?? "")?.[0] ?? Infinity);
  return name in PAST_NODE_20 && major >= (PAST_NODE_20[name] ?? 0) ? ">=22.12" : undefined;
}

/** The major version of Node to fetch, if the machine's is not one that the project takes. */
function otherNode(ranges: (string | undefined)[]): number | undefined {
  const wanted = ranges.flatMap((range) => (range && semver.validRange(range) ? range : []));
  const takes = (version: string): boolean => wanted.every((range) => semver.satisfies(version, range));
  if (takes(process.versions.node)) return undefined;
  const present = semver.major(process.versions.node);
  return [0, 2, 4, 6, 8, -2, -4, -6, -8]
    .map((step) => present - (present % 2) + step)
    .find((major) => wanted.every((range) => semver.intersects(`${major}.x`, range)));
}

/** Installs packages beside a project, where neither its package manager nor its git sees them. */
export const fetchTools = (folder: string, packages: string): string[] => [
  `npm install --no-save --ignore-scripts=false --prefix ${folder} ${packages}`,
  `echo '*' > ${folder}/.gitignore`,
];

export interface NodeSetup {
  manager: Manager["name"];
  install: string[];
  /** Builds the packages of its workspace that it depends on. */
  buildSiblings: string[];
  env: Record<string, string>;
}

/** How a package's dependencies are installed. `framework` is the dependency that decides which Node it needs. */
export function nodeSetup(folder: Folder, framework?: string): NodeSetup {
  const top = folder.parents.find((parent) => isMember(parent, folder)) ?? folder;
  const manager = managerOf(top);
  const places = top === folder ? [folder] : [folder, top];
  const pinned = places.map((each) => each.read(each.first(".nvmrc", ".node-version")) || packageIn(each).volta.node);
  const needed = [
    ...places.map((each) => packageIn(each).engines.node),
    framework && (enginesInLock(top, framework) ?? enginesOfMajor(folder, framework)),
    manager.node,
  ];
  const node = otherNode([...needed, /^v?(\d+)/.exec(pinned.find(Boolean) ?? "")?.[1]]) ?? otherNode(needed);
  const tools = [manager.from, node && `node@${node}`].filter(Boolean).join(" ");
  const up = folder.pathTo(top);
  const bins = [...new Set([".", up]), ...(tools ? [posix.join(up, TOOLS)] : [])];
  const path = bins.map((each) => `$PWD/${literal(posix.join(each, "node_modules/.bin"))}`);
  return {
    manager: manager.name,
    install: [
      ...(tools ? fetchTools(posix.join(up, TOOLS), tools) : []),
      ...(isInstalled(places, NATIVE) ? [OWN_HEADERS] : []),
      inFolder(up, up !== "." && manager.install.includes("||") ? `{ ${manager.install}; }` : manager.install),
    ],
    buildSiblings: (top === folder ? [] : siblingsOf(folder, top))
      .filter((sibling) => packageIn(sibling).scripts.build)
      .map((sibling) => inFolder(folder.pathTo(sibling), runScript(manager.name, "build"))),
    env: { PATH: [...path, "$PATH"].join(":"), ...installSettings(places), ...manager.env },
  };
}

export const runScript = (manager: string, script: string): string => `${manager} run ${word(script)}`;

/** The packages of a workspace that one of them depends on, each after its own dependencies. */
function siblingsOf(folder: Folder, top: Folder): Folder[] {
  const members = top.within(WORKSPACE_DEPTH).filter((each) => each.has("package.json") && isMember(top, each));
  const unseen = new Map(members.filter(({ dir }) => dir !== folder.dir).map((each) => [packageIn(each).name, each]));
  const neededBy = (member: Folder): Folder[] =>
    dependenciesOf(packageIn(member)).flatMap((name) => {
      const sibling = unseen.get(name);
      unseen.delete(name);
      return sibling ? [...neededBy(sibling), sibling] : [];
    });
  return neededBy(folder);
}
