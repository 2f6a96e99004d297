import { stringify } from "yaml";
import { urlVariable } from "../service-environment.ts";
import { inFolder, type Program, type Way } from "./program.ts";
import { SOURCE_FILE, type Variables, variablesOf } from "./variables.ts";

const SERVER_ADDRESS = /(API|BACKEND|SERVER)\w*_(URL|BASE)$/;
const NO_SCRIPTS = { npm_config_ignore_scripts: "true" };

/** One way that a project may start. */
export interface Guess {
  /** For the user: "Vite with npm (its production build)". */
  summary: string;
  /** The text of its manifest. */
  manifest: string;
  /** The settings for which the project has no real value. */
  unset: string[];
  /** The same way, for when the install script of some package fails. */
  withoutScripts?: Guess;
}

/** A program as one of a manifest's services. */
interface Placed extends Variables {
  name: string;
  program: Program;
  /** A port at which the other service's code expects it. */
  port?: number;
}

const placed = (name: string, program: Program): Placed => ({
  name,
  program,
  ...variablesOf(program.folder, urlVariable("web")),
});

/** The manifests for a program and the server beside it, one for each way to start it. */
export function guessesOf(program: Program, server?: Program): Guess[] {
  const web = placed("web", program);
  const { services, open } = server ? sideBySide(web, placed("api", server)) : { services: [web], open: undefined };
  const scriptless = services.map((service) => ({ ...service, env: { ...service.env, ...NO_SCRIPTS } }));
  return program.ways.map((_, rank) => {
    const other = guessOf(scriptless, rank, open);
    const summary = `${other.summary} without install scripts, so what needs a native package may fail`;
    return { ...guessOf(services, rank, open), withoutScripts: { ...other, summary } };
  });
}

/** The code and settings of one program, without those of another that lies inside it. */
function textOf({ folder }: Program, other: Program): string {
  const isOthers = (file: string): boolean => file.startsWith(`${folder.pathTo(other.folder)}/`);
  const files = [...folder.sources(/\.config\.|^package\.json$|^\.env/), ...folder.sources(SOURCE_FILE)];
  return files.map((file) => (isOthers(file) ? "" : folder.read(file))).join("\n");
}

const portsIn = (text: string): number[] =>
  [...text.matchAll(/(?:localhost|127\.0\.0\.1):(\d{4,5})\b/g)].map(([, port]) => Number(port));

/** A front end and its server find each other at the ports that their code names. */
function sideBySide(web: Placed, api: Placed): { services: Placed[]; open?: string } {
  const [front, server] = [web.program, api.program];
  const [frontText, serverText] = [textOf(front, server), textOf(server, front)];
  const named = portsIn(frontText).filter((port) => port !== front.usualPort);
  // A page is built once for all copies of the app, so it can only be given an address that never changes.
  const addresses = web.unset.filter((name) => SERVER_ADDRESS.test(name));
  const usual = addresses.length > 0 ? (server.usualPort ?? 8000) : undefined;
  const port = named.find((each) => each === server.usualPort) ?? named[0] ?? usual;
  const env = { ...web.env, ...Object.fromEntries(addresses.map((name) => [name, `http://localhost:${port}`])) };
  const frontPort = portsIn(serverText).find((each) => each === front.usualPort);
  const servesTheBuild = !port && /["'`/](dist|build)["'`/]/.test(serverText);
  return {
    services: [
      { ...api, port },
      { ...web, env, port: frontPort },
    ],
    open: servesTheBuild ? api.name : undefined,
  };
}

function guessOf(services: Placed[], rank: number, open?: string): Guess {
  const wayOf = ({ ways }: Program): Way => ways[Math.min(rank, ways.length - 1)] as Way;
  const programs = services.map(({ program }) => program);
  const postgres = programs.some((program) => program.postgres);
  const isGiven = (name: string): boolean => postgres && name === "DATABASE_URL";
  // Two services of one package install it once.
  const done = new Set<string>();
  const entries = services.map(({ name, program, port, env }) => {
    const [{ folder, migrate }, { build = [], start }] = [program, wayOf(program)];
    const isNew = (command: string): boolean => done.size < done.add(`${folder.dir} ${command}`).size;
    const service = {
      dir: folder.dir === "." ? undefined : folder.dir,
      env: Object.fromEntries(Object.entries({ ...env, ...program.env }).filter(([each]) => !isGiven(each))),
      // A build may read the database, to render pages ahead.
      install:
        [...program.install, ...(build.length > 0 ? migrate : []), ...build].filter(isNew).join("\n") || undefined,
      seed: [...migrate, ...program.seed].join("\n") || undefined,
      start: port ? `PORT=${port} ${start.replace("$PORT", String(port))}` : start,
    };
    return [name, service];
  });
  const tests = programs.flatMap(({ folder, tests }) => tests.map((command) => inFolder(folder.dir, command)));
  const manifest = {
    services: Object.fromEntries(entries),
    open,
    path: programs.at(-1)?.path,
    postgres: postgres || undefined,
    tests: tests.length > 0 ? tests : undefined,
  };
  const summary = programs.map((program) => {
    const [{ name, folder }, { label }] = [program, wayOf(program)];
    return `${name}${folder.dir === "." ? "" : ` in ${folder.dir}`}${label && ` (${label})`}`;
  });
  return {
    summary: summary.join(" and "),
    manifest: stringify(manifest, { lineWidth: 0 }),
    unset: services.flatMap(({ unset, program }) => unset.filter((name) => !(name in program.env) && !isGiven(name))),
  };
}
