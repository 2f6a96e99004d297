import { existsSync } from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import { MANIFEST_FILE } from "../../domain/settings/manifest.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { Folder } from "./folder.ts";
import { type Guess, guessesOf } from "./guess.ts";
import { isMember } from "./node-package.ts";
import { nodePrograms } from "./node-programs.ts";
import type { Program } from "./program.ts";
import { pythonPrograms } from "./python-programs.ts";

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

interface Wanted {
  /** The folder in the project of the app that is meant. */
  focus?: string;
  /** The folder that the user knows the project by. */
  shownAs?: string;
  /** Where its pages begin, if the user said. */
  path?: string;
}

/** Works out from a project's files how it may start, the best way first. Throws a `UsageError` if it cannot tell. */
export function guessManifests(root: string, { focus = ".", shownAs = root, path }: Wanted = {}): Guess[] {
  const all = new Folder(root).within(PROJECT_DEPTH).flatMap(programsIn);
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
  const beside = fronts.length > 0 ? servers : [];
  const guesses = guessesOf({ ...first, path: path ?? first.path }, beside[0]);
  const several = [opened, beside].find(({ length }) => length > 1);
  const doubt = several
    ? `${shownAs} holds several apps: ${several.map(({ folder, name }) => `${folder.dir} (${name})`).join(", ")}. Give the folder of one.`
    : first.proxiesTo &&
      beside.length === 0 &&
      `${first.name} passes requests on to ${first.proxiesTo}, and no server for that was found in ${shownAs}. Give the folder that holds both, or add the server as a service.`;
  if (doubt) throw new UsageError(`${doubt}\n${adviceToWrite(shownAs, guesses[0]?.manifest)}`);
  return guesses;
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
