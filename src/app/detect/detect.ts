import { existsSync } from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import { stringify } from "yaml";
import { MANIFEST_FILE } from "../../domain/settings/manifest.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { urlVariable } from "../service-environment.ts";
import { Folder } from "./folder.ts";
import { isMember } from "./node-package.ts";
import { nodePrograms } from "./node-programs.ts";
import { inFolder, type Program, type Way } from "./program.ts";
import { pythonPrograms } from "./python-programs.ts";
import { SOURCE_FILE, variablesOf } from "./variables.ts";

const PROJECT_DEPTH = 3;
const USUAL_NAMES = {
  front: /^(web(app|site)?|front-?end|client|app|ui|www|site)$/i,
  server: /^(api|back-?end|server)$/i,
};
const BESIDE_THE_APP = /(^|\/)(docs?|documentation|storybook|demos?|playground|templates?|scripts|tools)(\/|$)/i;

const BLANK = `services:
  web:
    install: npm install # what installs and builds the app
    start: npm start # what starts it; it must listen on $PORT
`;

/** One way that a project may start. */
export interface Guess {
  /** For the user: "Vite with npm (its production build)". */
  summary: string;
  /** The text of its manifest. */
  manifest: string;
  /** The settings for which the project has no real value. */
  unset: string[];
}

const programsIn = (folder: Folder): Program[] => [...nodePrograms(folder), ...pythonPrograms(folder)];

/** Whether a folder's `index.html` is a page to serve as it is, and not the source of one. */
export function isStaticSite(root: string): boolean {
  const top = new Folder(root);
  const isSource = /<script[^>]+src=["']?[^"'\s>]+\.(tsx?|jsx|vue|svelte)["'\s>]/.test(top.read("index.html"));
  return existsSync(join(root, "index.html")) && !isSource && programsIn(top).length === 0;
}

/** The top of the workspace of which a folder is a package, since it cannot be installed alone. */
export function workspaceAround(folder: string): string | undefined {
  for (let inner = folder, depth = 0; depth < PROJECT_DEPTH && !existsSync(join(inner, ".git")); depth++) {
    inner = dirname(inner);
    const top = new Folder(inner);
    if (isMember(top, top.at(relative(inner, folder)))) return inner;
  }
  return undefined;
}

/** What to tell someone who has to write the manifest. */
export function adviceToWrite(root: string, manifest = BLANK): string {
  return `Save this as ${join(root, MANIFEST_FILE)} and correct it, or start the app and give its URL:\n\n${manifest}`;
}

export interface Wanted {
  /** The folder in the project of the app that is meant. */
  focus?: string;
  /** The folder that the user knows the project by. */
  shownAs?: string;
  /** Where its pages begin, if the user said. */
  path?: string;
}

/** Works out from a project's files how it may start, the best way first. Throws a `UsageError` if it cannot tell. */
export function guessManifests(root: string, { focus = ".", shownAs = root, path }: Wanted = {}): Guess[] {
  const all = new Folder(root).within(PROJECT_DEPTH).flatMap(programsIn).filter(isNoPartOfAnother);
  const isInFocus = ({ folder }: Program): boolean => !posix.relative(`/${focus}`, `/${folder.dir}`).startsWith("..");
  const meant = all.filter(isInFocus);
  const fronts = likeliest(meant, "front");
  const ownServers = likeliest(meant, "server");
  const servers = ownServers.length === 0 && fronts.length > 0 ? likeliest(all, "server") : ownServers;
  const opened = fronts.length > 0 ? fronts : servers;
  const [first] = opened;
  if (!first) {
    const none = `Found no app to start in ${join(shownAs, focus)}: it has no ${MANIFEST_FILE}, no page to serve as it is, and no project of a kind that Whetstone knows.`;
    throw new UsageError(`${none} ${adviceToWrite(shownAs)}`);
  }
  const server = fronts.length > 0 && servers.length === 1 ? servers[0] : undefined;
  const guesses = first.ways.map((way, index) => guessOf({ ...first, path: path ?? first.path }, way, server, index));
  if (opened.length === 1) return guesses;
  const names = opened.map(({ folder, name }) => `${folder.dir} (${name})`).join(", ");
  throw new UsageError(
    `${shownAs} holds several apps: ${names}. Give the folder of one. Or: ${adviceToWrite(shownAs, guesses[0]?.manifest)}`,
  );
}

/** A Python project's search for its app also finds that of a project inside it. */
function isNoPartOfAnother(program: Program, _: number, all: Program[]): boolean {
  const isAround = ({ folder, name }: Program): boolean =>
    name.split(" ")[0] === program.name.split(" ")[0] && program.folder.parents.some(({ dir }) => dir === folder.dir);
  return program.folder.has("package.json") || !all.some(isAround);
}

/** Narrows the programs of one side for as long as any are left. */
function likeliest(programs: Program[], side: Program["side"]): Program[] {
  const isMain = ({ folder }: Program): boolean => !BESIDE_THE_APP.test(folder.dir);
  const signs = [
    ({ folder }: Program) => folder.dir === ".",
    ({ folder }: Program) => USUAL_NAMES[side].test(posix.basename(folder.dir)),
  ];
  const ofSide = (programs.some(isMain) ? programs.filter(isMain) : programs).filter((each) => each.side === side);
  return signs.reduce((left, sign) => (left.some(sign) ? left.filter(sign) : left), ofSide);
}

function textOf({ folder }: Program, other: Program): string {
  const isOthers = (file: string): boolean =>
    other.folder.dir !== folder.dir && file.startsWith(`${folder.pathTo(other.folder)}/`);
  const files = [...folder.sources(/\.config\.|^package\.json$|^\.env/), ...folder.sources(SOURCE_FILE)];
  return files.map((file) => (isOthers(file) ? "" : folder.read(file))).join("\n");
}

const portsIn = (text: string): number[] =>
  [...text.matchAll(/(?:localhost|127\.0\.0\.1):(\d{4,5})\b/g)].map(([, port]) => Number(port));

interface Placed {
  program: Program;
  way: Way;
  /** A port at which the other service's code expects it. */
  port?: number;
}

/** A front end and its server find each other at the ports that their code names. */
function sideBySide(front: Placed, server: Placed): Record<string, Placed> {
  const [frontText, serverText] = [textOf(front.program, server.program), textOf(server.program, front.program)];
  const named = portsIn(frontText).filter((port) => port !== front.program.usualPort);
  const port = named.find((each) => each === server.program.usualPort) ?? named[0];
  const frontPort = portsIn(serverText).find((each) => each === front.program.usualPort);
  return { api: { ...server, port }, web: { ...front, port: frontPort } };
}

function guessOf(program: Program, way: Way, server: Program | undefined, rank: number): Guess {
  const serverWay = server?.ways[rank] ?? server?.ways.at(-1);
  const placed =
    server && serverWay ? sideBySide({ program, way }, { program: server, way: serverWay }) : { web: { program, way } };
  const programs = Object.values(placed).map((each) => each.program);
  const postgres = programs.some((each) => each.postgres);
  const unset: string[] = [];
  const installed = new Set<string>();
  const services = Object.entries(placed).map(([name, { program, way, port }]) => {
    const { folder, migrate } = program;
    const variables = variablesOf(folder, urlVariable("web"));
    const env = { ...variables.env, ...program.env };
    if (postgres) delete env.DATABASE_URL;
    unset.push(...variables.unset.filter((each) => !(each in program.env || (postgres && each === "DATABASE_URL"))));
    // A build may read the database, to render pages ahead.
    const build = way.build?.length ? [...migrate, ...way.build] : [];
    const install = [...program.install, ...build].filter((command) => !installed.has(`${folder.dir} ${command}`));
    for (const command of install) installed.add(`${folder.dir} ${command}`);
    const service = {
      dir: folder.dir === "." ? undefined : folder.dir,
      env,
      install: install.join("\n") || undefined,
      seed: [...migrate, ...program.seed].join("\n") || undefined,
      start: port ? `PORT=${port} ${way.start.replace("$PORT", String(port))}` : way.start,
    };
    return [name, service];
  });
  const tests = programs.flatMap(({ folder, tests }) => tests.map((command) => inFolder(folder.dir, command)));
  const manifest = {
    services: Object.fromEntries(services),
    path: program.path,
    postgres: postgres || undefined,
    tests: tests.length > 0 ? tests : undefined,
  };
  const summary = Object.values(placed).map(
    ({ program: { name, folder }, way: { label } }) =>
      `${name}${folder.dir === "." ? "" : ` in ${folder.dir}`}${label && ` (${label})`}`,
  );
  return { summary: summary.join(" and "), manifest: stringify(manifest, { lineWidth: 0 }), unset };
}
