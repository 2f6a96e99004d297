import type { Folder } from "./folder.ts";
import { fetchTools, type Package } from "./node-package.ts";
import { DEVELOPMENT, PRODUCTION, type Way, word } from "./program.ts";

export interface NodeProject {
  folder: Folder;
  scripts: Package["scripts"];
  dependencies: string[];
  /** The command that runs one of its scripts. */
  run(script: string): string;
}

/** How a framework's projects start. */
export interface Start {
  ways: Way[];
  usualPort?: number;
  /** The base path that it is served under. */
  path?: string;
  proxiesTo?: string;
  env?: Record<string, string>;
}

interface FrontEnd {
  name: string;
  /** The package that shows that a project uses it. */
  dependency: string;
  /** Nothing for a project that uses it and is no app. */
  start(project: NodeProject): Start | undefined;
}

const FILE_SERVER = ".whetstone-serve";
const VITE_ADDRESS = "--host 127.0.0.1 --port $PORT --strictPort";

/** A config file is code, so it is only searched, without its comments. */
export function configOf(folder: Folder, name: string): string {
  const file = folder.first(...["ts", "js", "mjs", "mts", "cjs"].map((ending) => `${name}.config.${ending}`));
  return folder.read(file).replace(/^\s*\/\*[\s\S]*?\*\/|(?<=^|\s)\/\/.*/gm, "");
}

/** The value of a setting, where that is plain text. */
const textOf = (config: string, key: string): string | undefined =>
  new RegExp(`\\b${key}["']?:\\s*(["'\`])([^"'\`$]*)\\1\\s*[,}\\n]`).exec(config)?.[2];

function basePath(config: string, key: string): string | undefined {
  const base = textOf(config, key);
  return base && /^\/[\w.~-]/.test(base) ? base : undefined;
}

/** The project's own build script may do more than the framework's command, and so may fail where that does not. */
function built({ scripts, run }: NodeProject, plain: string, start: string, after: string[] = []): Way[] {
  const bare = { label: PRODUCTION, build: [plain, ...after], start };
  if (!scripts.build || (scripts.build.trim() === plain && !scripts.prebuild && !scripts.postbuild)) return [bare];
  const own = { label: PRODUCTION, build: [run("build"), ...after], start };
  return /\b(tsc|check|lint|eslint)\b/.test(scripts.build)
    ? [own, { ...bare, label: `a build with \`${plain}\` alone` }]
    : [own];
}

/** Builds files, and serves them under a base path. `single` answers every unknown address with the front page. */
function exported(project: NodeProject, plain: string, out: string, base = "", single = false): Way[] {
  const site = `${FILE_SERVER}/node_modules/.site`;
  const place = word(`${site}${base.replace(/\/$/, "")}`);
  const fallback = single ? ` --single ${word(`${base.replace(/\/$/, "")}/index.html`.slice(1))}` : "";
  const start = `${FILE_SERVER}/node_modules/.bin/sirv ${site} --quiet --host 127.0.0.1 --port $PORT${fallback}`;
  return built(project, plain, start, [
    ...fetchTools(FILE_SERVER, "sirv-cli@3"),
    `rm -rf ${site}; mkdir -p ${place}; cp -R ${word(out)}/. ${place}`,
  ]);
}

const developing = (start: string, build?: string[]): Way => ({ label: DEVELOPMENT, build, start });

function vite(project: NodeProject, path?: string): Start {
  const { folder, scripts } = project;
  const config = configOf(folder, "vite");
  // With a whole URL as its base, the build would load its files from the published site.
  const published = /\bbase:[^,]*?["'`]https?:\/\/[^/"'`]+([\w./-]*)/.exec(config);
  const ownBase = published ? ` --base=${published[1] || "/"}` : "";
  // Where the build goes, and with what settings, may be said only in the script.
  const given = (/\bvite build([^&|;]*)/.exec(scripts.build ?? "")?.[1] ?? "") + ownBase;
  const flags = (names: string): string => (given.match(new RegExp(` (${names})[ =][\\w./-]+`, "g")) ?? []).join("");
  const root = /^ [\w.][\w./-]*/.exec(given)?.[0] ?? "";
  const [served, all] = ["--base|--config|-c", "--base|--config|-c|--outDir|--mode"].map((each) => root + flags(each));
  return {
    ways: [
      ...built(
        published ? { ...project, scripts: {} } : project,
        `vite build${all}`,
        `vite preview${all} ${VITE_ADDRESS}`,
      ),
      developing(`vite${served} ${VITE_ADDRESS}`),
    ],
    usualPort: Number(/\bport:\s*(\d+)/.exec(config)?.[1] ?? /--port[ =](\d+)/.exec(scripts.dev ?? "")?.[1] ?? 5173),
    path: path ?? /--base[ =](\/[\w.~-]\S*)/.exec(given)?.[1] ?? basePath(config, "base"),
    proxiesTo: /\bproxy:[\s\S]*?((?:localhost|127\.0\.0\.1):\d+)/.exec(config)?.[1],
    env: { BROWSER: "none" },
  };
}

/** A start script that runs a server of the project's own. */
const ownServer = ({ scripts, run }: NodeProject): string | undefined =>
  /\b(node|tsx|ts-node)\s(?!.*standalone)/.test(scripts.start ?? "") ? run("start") : undefined;

function next(project: NodeProject): Start {
  const config = configOf(project.folder, "next");
  const path = basePath(config, "basePath");
  const isExported = textOf(config, "output") === "export";
  const bundler = / --(webpack|turbopack)\b/.exec(project.scripts.dev ?? "")?.[0] ?? "";
  const production = isExported
    ? exported(project, "next build", textOf(config, "distDir") ?? "out", path)
    : built(project, "next build", ownServer(project) ?? "next start --hostname localhost --port $PORT");
  return {
    ways: [...production, developing(`next dev${bundler} --hostname localhost --port $PORT`)],
    usualPort: 3000,
    path,
    env: { NEXT_TELEMETRY_DISABLED: "1" },
  };
}

function nuxt(project: NodeProject): Start {
  const config = configOf(project.folder, "nuxt");
  const start = "node .output/server/index.mjs";
  // A build for some host's own runtime, or as static files, leaves no server to start.
  const isForNode =
    !/\bpreset\b/.test(config) && /\bnux[ti] build(?!.*--pre(set|render))/.test(project.scripts.build ?? "");
  const forNode = { label: PRODUCTION, build: ["nuxt build --preset node-server"], start };
  return {
    ways: [
      ...(isForNode ? built(project, "nuxt build", start) : [forNode]),
      developing("nuxt dev --host 127.0.0.1 --port $PORT"),
    ],
    usualPort: 3000,
    path: basePath(/\bapp:\s*\{[\s\S]*/.exec(config)?.[0] ?? "", "baseURL"),
    env: { NUXT_TELEMETRY_DISABLED: "1" },
  };
}

function astro(project: NodeProject): Start {
  const config = configOf(project.folder, "astro");
  const address = "--host 127.0.0.1 --port $PORT";
  const hasPreview = !/@astrojs\/(vercel|netlify)/.test(config);
  return {
    ways: [
      ...(hasPreview ? built(project, "astro build", `astro preview ${address}`) : []),
      developing(`astro dev ${address}`, ["astro preferences disable devToolbar"]),
    ],
    usualPort: 4321,
    path: basePath(config, "base"),
    env: { ASTRO_TELEMETRY_DISABLED: "1", BROWSER: "none" },
  };
}

function reactRouter(project: NodeProject): Start {
  const config = configOf(project.folder, "react-router");
  const [out, path] = [textOf(config, "buildDirectory") ?? "build", basePath(config, "basename")];
  const canServe = project.dependencies.includes("@react-router/serve");
  const server = ownServer(project) ?? (canServe && `react-router-serve ${word(out)}/server/index.js`);
  const rendered = server ? built(project, "react-router build", server) : [];
  return {
    ways: [
      ...(/\bssr:\s*false/.test(config)
        ? exported(project, "react-router build", `${out}/client`, path, true)
        : rendered),
      developing(`react-router dev ${VITE_ADDRESS}`),
    ],
    usualPort: 5173,
    path,
    env: { BROWSER: "none" },
  };
}

/** Of these only the project's own scripts are known, and the port is found when one has started. */
function byScripts({ scripts, run }: NodeProject): Start | undefined {
  const development = ["dev", "develop", "serve", "start"].find((name) => scripts[name]);
  const isServer = development !== "start" && scripts.build && scripts.start;
  if (!development) return undefined;
  return {
    ways: [
      ...(isServer ? [{ label: PRODUCTION, build: [run("build")], start: run("start") }] : []),
      developing(run(development)),
    ],
    env: { BROWSER: "none", NG_CLI_ANALYTICS: "false", GATSBY_TELEMETRY_DISABLED: "1" },
  };
}

/** A project may have such a tool only for its docs, so it counts where the script that starts the project runs it. */
const byScriptsWith =
  (command: string) =>
  (project: NodeProject): Start | undefined => {
    const { dev, develop, serve, start } = project.scripts;
    const script = dev || develop || serve || start || "";
    // Their `start` is often a development server too.
    return script.includes(command) ? byScripts({ ...project, scripts: { ...project.scripts, build: "" } }) : undefined;
  };

/** Vite also builds libraries, and the scripts of pages that a server renders. */
function isViteApp({ folder, dependencies, scripts }: NodeProject): boolean {
  const config = configOf(folder, "vite");
  if (dependencies.some((name) => /^@(tanstack\/\w+-start|solidjs\/start)$/.test(name))) return true;
  // Plain pages may have it only for their tests.
  if (folder.has("index.html"))
    return /\bvite\b/.test(Object.values(scripts).join()) || /type=["']?module/.test(folder.read("index.html"));
  const isRoot = (inner: Folder): boolean => inner.has("index.html") && !inner.has("package.json");
  return (/\broot\b/.test(config) || /\bvite build \w/.test(scripts.build ?? "")) && folder.within(2).some(isRoot);
}

/** A library of components depends on Next.js too. */
const hasPages = (folder: Folder): boolean => folder.within(2).some(({ dir }) => /(^|\/)(app|pages)$/.test(dir));

/** A framework comes before the bundler that it is built on. */
export const FRONT_ENDS: FrontEnd[] = [
  { name: "Next.js", dependency: "next", start: (project) => (hasPages(project.folder) ? next(project) : undefined) },
  { name: "Nuxt", dependency: "nuxt", start: nuxt },
  {
    name: "SvelteKit",
    dependency: "@sveltejs/kit",
    start: (project) => vite(project, basePath(configOf(project.folder, "svelte"), "base")),
  },
  { name: "Astro", dependency: "astro", start: astro },
  { name: "React Router", dependency: "@react-router/dev", start: reactRouter },
  { name: "Remix", dependency: "@remix-run/dev", start: byScripts },
  { name: "Angular", dependency: "@angular/cli", start: byScripts },
  { name: "Vite", dependency: "vite", start: (project) => (isViteApp(project) ? vite(project) : undefined) },
  { name: "Create React App", dependency: "react-scripts", start: byScripts },
  { name: "Vue CLI", dependency: "@vue/cli-service", start: byScripts },
  { name: "Gatsby", dependency: "gatsby", start: byScripts },
  { name: "Parcel", dependency: "parcel", start: byScripts },
  { name: "webpack", dependency: "webpack-dev-server", start: byScripts },
  { name: "Eleventy", dependency: "@11ty/eleventy", start: byScriptsWith("eleventy") },
  { name: "Docusaurus", dependency: "@docusaurus/core", start: byScriptsWith("docusaurus") },
  { name: "VitePress", dependency: "vitepress", start: byScriptsWith("vitepress") },
  { name: "Rsbuild", dependency: "@rsbuild/core", start: byScriptsWith("rsbuild") },
];
