import type { Folder } from "./folder.ts";
import { configOf, FRONT_ENDS, type NodeProject, type Start } from "./front-ends.ts";
import { dependenciesOf, type NodeSetup, nodeSetup, packageIn, runScript } from "./node-package.ts";
import { PRODUCTION, type Program, type Way, word } from "./program.ts";

const SERVERS = "express|fastify|koa|hono|polka|restify|h3|elysia|@hapi/hapi|@nestjs/core|@adonisjs/core";
const SERVER_PACKAGES = new RegExp(`^(${SERVERS})$`);
const IMPORTS_SERVER = new RegExp(`(require\\(|from )["']((node:)?http[s2]?|${SERVERS})["']`);
const LISTENS = /\.listen\(|\bcreateServer\(|\bserve\(/;
const SERVES_PAGES = /\bstatic\(|[sS]erveStatic|sendFile|\bvite\b|@fastify\/static/i;
/** A script that runs one file of the project. */
const RUNS_FILE = /\b(?:node|nodemon|tsx|ts-node(?:-dev)?|bun)\s+(?:(?:watch|run|-\S+)\s+)*([\w.][\w./-]*)/;
const SERVER_SCRIPTS = ["start", "server", "serve", "start:server", "dev:server", "api", "dev:api", "backend", "dev"];

/** What can be started in a package: a front end, a server, or both. */
export function nodePrograms(folder: Folder): Program[] {
  if (folder.dir !== "." && !folder.has("package.json")) return [];
  const own = packageIn(folder);
  const dependencies = dependenciesOf(own);
  // In a workspace the framework may be a dependency of the top alone.
  const isUsed = (name: string): boolean => dependencies.includes(name) || configOf(folder, name) !== "";
  const possible = FRONT_ENDS.filter(({ dependency }) => isUsed(dependency));
  const setup = nodeSetup(folder, possible[0]?.dependency);
  const run = (script: string): string => runScript(setup.manager, script);
  const project = { folder, scripts: own.scripts, dependencies, run };
  const [front] = possible.flatMap(({ name, start }) => {
    const found = start(project);
    return found ? { name, ...found } : [];
  });
  const server = serverIn(project, own.main, Boolean(front));
  const asFront = front && programOf(project, setup, front.name, "front", front);
  const asServer = server && programOf(project, setup, "a Node server", "server", server);
  if (!asFront || !asServer) return [asFront ?? asServer].filter((program) => program !== undefined);
  if (front.name !== "Vite") return [asFront];
  return server.servesPages ? [asServer] : [asServer, { ...asFront, migrate: [], seed: [], tests: [] }];
}

function serverIn(
  project: NodeProject,
  main: string,
  hasFront: boolean,
): (Start & { servesPages: boolean }) | undefined {
  const { folder, scripts, dependencies, run } = project;
  const sourceOf = (file = ""): string =>
    folder.read(folder.first(...["", ".js", ".ts", "/index.js", "/index.ts"].map((ending) => file + ending)));
  const hasFramework = dependencies.some((name) => SERVER_PACKAGES.test(name));
  const makesServer = (): boolean =>
    folder.sources(/\.[cm]?[jt]s$/).some((file) => /\bcreateServer\(/.test(folder.read(file)));
  const isServer = (script: string | undefined): boolean => {
    // One that starts several programs would start the front end a second time.
    if (!script || /\b(concurrently|npm-run-all|run-p|turbo)\b/.test(script)) return false;
    const file = RUNS_FILE.exec(script)?.[1];
    if (!file) return hasFramework && !hasFront;
    return hasFramework || LISTENS.test(sourceOf(file)) || (!hasFront && makesServer());
  };
  const named = SERVER_SCRIPTS.filter((name) => isServer(scripts[name]));
  const usual = ["server", "app", "index", "main"].flatMap((name) =>
    ["js", "mjs", "cjs"].flatMap((ending) => [`${name}.${ending}`, `src/${name}.${ending}`]),
  );
  const file = [main, ...usual].find((each) => [LISTENS, IMPORTS_SERVER].every((sign) => sign.test(folder.read(each))));
  const [best] = named;
  const start = best ? run(best) : file && `node ${word(file)}`;
  if (!start) return undefined;
  const build = scripts.build ? [run("build")] : [];
  const ways: Way[] = [{ label: scripts.build ? PRODUCTION : `\`${start}\``, build, start }];
  if (scripts.build && named.includes("dev")) ways.push({ label: `\`${run("dev")}\``, start: run("dev") });
  const source = [file, ...named.map((name) => RUNS_FILE.exec(scripts[name] ?? "")?.[1])].map(sourceOf).join("\n");
  const port = /\bPORT\b.{0,20}?\b(\d{4})\b|\.listen\((\d{4})/i.exec(source);
  return { ways, servesPages: SERVES_PAGES.test(source), usualPort: Number(port?.[1] ?? port?.[2]) || undefined };
}

function programOf(project: NodeProject, setup: NodeSetup, name: string, side: Program["side"], start: Start): Program {
  const { folder, scripts } = project;
  const { generate, env, ...database } = databaseOf(project);
  // Node will not start without a file that it is told to read.
  const envFile = /--env-file[ =]([\w./-]+)/.exec(Object.values(scripts).join("\n"))?.[1];
  return {
    ...start,
    ...database,
    folder,
    name: `${name} with ${setup.manager}`,
    side,
    install: [
      ...(folder.has("package.json") ? setup.install : []),
      ...(envFile ? [`touch ${envFile}`] : []),
      ...generate,
      ...setup.buildSiblings,
    ],
    env: { ...setup.env, ...start.env, ...env },
    tests: testsOf(project, setup.manager),
  };
}

function databaseOf({
  folder,
  scripts,
  dependencies,
  run,
}: NodeProject): Pick<Program, "migrate" | "seed" | "postgres" | "env"> & { generate: string[] } {
  const script = (...names: string[]): string[] =>
    names
      .filter((name) => scripts[name])
      .slice(0, 1)
      .map(run);
  const seed = script("db:seed", "seed");
  const prisma = folder.read(folder.first("prisma/schema.prisma", "schema.prisma"));
  if (prisma) {
    const provider = /datasource[^}]*provider\s*=\s*"(\w+)"/.exec(prisma)?.[1];
    const hasMigrations = folder.has("prisma/migrations/migration_lock.toml");
    return {
      generate: ["prisma generate"],
      migrate: [hasMigrations ? "prisma migrate deploy" : "prisma db push"],
      seed,
      postgres: provider === "postgresql",
      env: { CHECKPOINT_DISABLE: "1", ...(provider === "sqlite" && { DATABASE_URL: "file:$DATA_DIR/app.db" }) },
    };
  }
  const hasSqlite = dependencies.some((name) => /sqlite|libsql/.test(name));
  const postgres = !hasSqlite && dependencies.some((name) => /^(pg|postgres|pg-promise)$/.test(name));
  const drizzle = configOf(folder, "drizzle") ? ["drizzle-kit push --force"] : [];
  // Any other database is someone's service, which a guess must not write to.
  const isOwn = postgres || hasSqlite;
  const migrate = [...drizzle, ...script("db:migrate", "migrate", "db:setup", "db:init")].slice(0, 1);
  return { generate: [], migrate: isOwn ? migrate : [], seed: isOwn ? seed : [], postgres, env: {} };
}

/** Only runners that need no browser and no running app. */
function testsOf({ scripts, run }: NodeProject, manager: string): string[] {
  const test = scripts.test ?? "";
  const report = '"$(mktemp "$TEST_REPORTS/XXXXXX")".xml';
  if (/\bvitest\b[^&|;]*$/.test(test))
    return [
      `${run("test")}${manager === "npm" ? " --" : ""} --reporter=default --reporter=junit --outputFile=${report}`,
    ];
  if (/\bnode\b.* --test\b/.test(test) && !test.includes("--test-reporter")) {
    const reporters = "--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit";
    return [`NODE_OPTIONS="${reporters} --test-reporter-destination="${report} ${run("test")}`];
  }
  return test && !/no test specified|playwright|cypress|\bng test|--watch/.test(test) ? [run("test")] : [];
}
