import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import type { Folder } from "./folder.ts";
import { literal, type Program, word } from "./program.ts";

const REQUIREMENTS = [
  "requirements.txt",
  ...["local", "dev", "development", "base"].map((name) => `requirements/${name}.txt`),
];
const PYTHON_PROJECT_FILES = [...REQUIREMENTS, "pyproject.toml", "Pipfile", "setup.py"];
const ON_LOCALHOST = "ALLOWED_HOSTS = ['localhost', '127.0.0.1']; SECURE_SSL_REDIRECT = False";
/** For a project that lists no packages. Any other import may be the name of a stranger's package. */
const USUAL_IMPORTS =
  /(?<=^(?:from|import) )(flask_(sqlalchemy|login|wtf|cors|migrate|bcrypt|mail)|sqlalchemy|sqlmodel|requests)\b/gm;
const TABLES = "(init[-_]?db|create[-_]?(?:db|tables))";
/** A command of Flask's has the name that it is given, or else that of its function. */
const MAKES_TABLES = new RegExp(`\\.command\\((?:\\s*["']${TABLES}["']|\\)\\s+(?:@.*\\s+)*def ${TABLES}\\()`);
const LOCKED = ".venv/locked.txt";

const table = z.record(z.string(), z.unknown()).catch({});
const Project = z.object({
  project: z.object({ dependencies: z.array(z.string()).catch([]) }).catch({ dependencies: [] }),
  tool: z.object({ poetry: z.object({ dependencies: table }) }).catch({ poetry: { dependencies: {} } }),
  packages: table,
});

/** Poetry's and Pipenv's tables of packages, with what pip understands of their versions. */
function requirementsOf(packages: Record<string, unknown>): string[] {
  return Object.entries(packages).flatMap(([name, wanted]) => {
    const { version = wanted, extras } = table.parse(wanted);
    const [, sign = "", number, major] = /^([\^~=<>]*)\s*((\d+)[\d.]*)$/.exec(String(version)) ?? [];
    const caret = `>=${number},<${Number(major) + 1}`;
    const range = number ? ({ "^": caret, "~": caret, "": `==${number}` }[sign] ?? sign + number) : "";
    return name === "python" ? [] : `${name}${Array.isArray(extras) ? `[${extras.join()}]` : ""}${range}`;
  });
}

/** The machine's usual Python, unless the project names a version or needs a newer one that is there too. */
function venvOf(folder: Folder): string {
  const usual = "python3 -m venv .venv";
  const pinned = /^3\.(\d+)/.exec(folder.read(".python-version"))?.[1];
  const minor = pinned ?? /^requires-python\s*=\s*["'][>~=]=\s*3\.(\d+)/m.exec(folder.read("pyproject.toml"))?.[1];
  if (!minor) return usual;
  const named = `PYENV_VERSION=3.${minor} python3.${minor} -m venv .venv 2>/dev/null || ${usual}`;
  return pinned ? named : `python3 -c 'import sys; sys.exit(sys.version_info < (3, ${minor}))' && ${usual} || ${named}`;
}

function installOf(folder: Folder, framework: string, also: string[]): { manager: string; commands: string[] } {
  const usesUv = folder.has("uv.lock") || /^\[tool\.uv\b/m.test(folder.read("pyproject.toml"));
  const pip = (...words: string[]) => {
    const wanted = [...words, ...also].map(word).join(" ");
    return usesUv
      ? { manager: "uv", commands: ["pip install uv", ...locked, `uv pip install --python .venv ${wanted}`] }
      : { manager: "pip", commands: [`pip install ${wanted}`] };
  };
  const requirements = folder.first(...REQUIREMENTS);
  // uv's own `sync` would fetch from the addresses in the lock file, and not from the user's index.
  const locked = folder.has("uv.lock")
    ? [`uv export --quiet --frozen --no-hashes --python .venv --output-file ${LOCKED}`]
    : [];
  if (locked.length > 0) return pip("-r", LOCKED);
  if (requirements) return pip("-r", requirements);
  const { project, tool } = folder.parse("pyproject.toml", parseToml, Project);
  const listed = [
    ...project.dependencies,
    ...requirementsOf({ ...tool.poetry.dependencies, ...folder.parse("Pipfile", parseToml, Project).packages }),
  ];
  if (listed.length > 0) return pip(...listed);
  if (folder.first("setup.py", "pyproject.toml")) return pip("-e", ".");
  const imported = folder.sources(/\.py$/).flatMap((file) => folder.read(file).match(USUAL_IMPORTS) ?? []);
  return pip(framework.toLowerCase(), ...new Set(imported));
}

interface Server extends Partial<Pick<Program, "migrate" | "env" | "path" | "tests">> {
  framework: string;
  start: string;
  usualPort: number;
  /** Runs once its packages are installed. */
  prepare?: string[];
  /** What it is served with, which a project often leaves to its host. */
  needs?: string;
}

const isProject = (folder: Folder): boolean => folder.first(...PYTHON_PROJECT_FILES) !== undefined;

/** A folder belongs to the nearest project around it, and with none it is its own. */
const belongsTo = (project: Folder, inner: Folder): boolean =>
  ([inner, ...inner.parents].find(isProject) ?? project).dir === project.dir;

function django(folder: Folder): Server | undefined {
  const home = folder.within(1).find((inner) => belongsTo(folder, inner) && /django/i.test(inner.read("manage.py")));
  if (!home) return undefined;
  const manage = `python ${word(posix.join(folder.pathTo(home), "manage.py"))}`;
  const settings = home.sources(/^(settings|base|local|dev)\.py$/).map((file) => home.read(file));
  // A manifest of hashed names has to exist before any page can name a file.
  const collects = /Manifest\w*Storage/.test(settings.join()) ? [`${manage} collectstatic --noinput`] : [];
  const module = /SETTINGS_MODULE["'],\s*["']([\w.]+)/.exec(home.read("manage.py"))?.[1];
  const flags = [
    ...(settings.join().includes("contrib.staticfiles") ? ["--insecure"] : []),
    ...(module ? ["--pythonpath .venv --settings on_localhost"] : []),
  ];
  return {
    framework: "Django",
    // Its own settings may answer only to its real name, and only over HTTPS.
    prepare: module
      ? [`echo "from \${DJANGO_SETTINGS_MODULE:-${module}} import *; ${ON_LOCALHOST}" > .venv/on_localhost.py`]
      : [],
    migrate: [`${manage} migrate --noinput --run-syncdb`, ...collects],
    start: [manage, "runserver --noreload", ...flags, "127.0.0.1:$PORT"].join(" "),
    usualPort: 8000,
    tests: [`${manage} test --noinput`],
  };
}

/** The module that makes the app, with the variable or the factory that gives it. */
function appIn(folder: Folder, made: string): { file: string; module: string; name: string; path: string } | undefined {
  const rank = (file: string): number =>
    /^(main|app|wsgi|asgi|server|run|__init__)\.py$/.test(posix.basename(file)) ? 0 : 1;
  const files = folder
    .sources(/^(?!test_|conftest)\w+\.py$/)
    .filter((file) => belongsTo(folder, folder.at(posix.dirname(file))))
    .toSorted((first, second) => rank(first) - rank(second));
  const texts = files.map((file) => ({ file, text: folder.read(file) }));
  const factory = texts
    .filter(({ text }) => new RegExp(`^\\s+\\w+.*\\b${made}\\(`, "m").test(text))
    .map(({ file, text }) => ({ file, name: /^def ((?:create|make|get|build|init)_\w*app\w*)\(/m.exec(text)?.[1] }))
    .find(({ name }) => name);
  const assigned = new RegExp(
    `^(\\w+)(?:: *\\w+)? *= *(?:\\w+\\.)?(?:${made}${factory ? `|${factory.name}` : ""})\\(`,
    "m",
  );
  const variable = texts.map(({ file, text }) => ({ file, name: assigned.exec(text)?.[1] })).find(({ name }) => name);
  const { file, name } = variable ?? factory ?? {};
  if (!file || !name) return undefined;
  // Its own folder is on the path too unless it is a package, as it would be for `python app/main.py`.
  const parts = file.replace(/(\/__init__)?\.py$/, "").split("/");
  const outside = parts
    .slice(0, -1)
    .findLastIndex((_, at) => !folder.has(`${parts.slice(0, at + 1).join("/")}/__init__.py`));
  const isImportedFromTop =
    new RegExp(`^\\s*from (\\.|${parts[0]}\\b)`, "m").test(folder.read(file)) && parts[0] !== "src";
  const base = isImportedFromTop ? [] : parts.slice(0, outside + 1);
  const path = ["$PWD", ...(base.length > 0 ? [`$PWD/${literal(base.join("/"))}`] : [])].join(":");
  return { file, module: parts.slice(base.length).join("."), name: variable ? name : `${name}()`, path };
}

const alembic = (folder: Folder): string[] => (folder.has("alembic.ini") ? ["python -m alembic upgrade head"] : []);

function flask(folder: Folder): Server | undefined {
  const app = appIn(folder, "Flask");
  if (!app) return undefined;
  const command = "python -m flask";
  const source = folder.sources(/\.py$/).map((file) => folder.read(file));
  const [, named, defined] = MAKES_TABLES.exec(source.join()) ?? [];
  const created = named ?? defined?.replace("_", "-");
  const migrations = folder.has("migrations/alembic.ini") ? [`${command} db upgrade`] : alembic(folder);
  // Many a small app makes its tables only when it is run as a script.
  const main = /^if __name__ ?== ?["']__main__["']:([\s\S]*)/m.exec(folder.read(app.file))?.[1] ?? "";
  const isScript = /\.run\(/.test(main) && /create_all|init_?\w*\(|create_\w+\(|setup\w*\(/.test(main);
  return {
    framework: "Flask",
    migrate: migrations.length > 0 || !created ? migrations : [`${command} ${created}`],
    start: isScript ? `python ${word(app.file)}` : `${command} run --no-reload --no-debugger --port $PORT`,
    usualPort: 5000,
    // Flask has `--app` only from 2.2 on.
    env: { PYTHONPATH: app.path, FLASK_APP: literal(`${app.module}:${app.name}`) },
  };
}

function fastApi(folder: Folder): Server | undefined {
  const app = appIn(folder, "FastAPI");
  if (!app) return undefined;
  const target = word(`${app.module}:${app.name.replace("()", "")}`);
  return {
    framework: "FastAPI",
    migrate: alembic(folder),
    start: `python -m uvicorn ${target}${app.name.endsWith("()") ? " --factory" : ""} --port $PORT`,
    usualPort: 8000,
    needs: "uvicorn",
    env: { PYTHONPATH: app.path },
  };
}

/** The Django, Flask or FastAPI app of a Python project. */
export function pythonPrograms(folder: Folder): Program[] {
  const declared = [...PYTHON_PROJECT_FILES, "requirements/base.txt"].map((file) => folder.read(file)).join("\n");
  // One that lists no packages counts only where its server is in plain sight.
  const entry = folder.read(folder.first("manage.py", "app.py", "main.py", "server.py"));
  const isIn = (name: string): boolean => new RegExp(`\\b${name}`, "i").test(declared + entry);
  if (!isProject(folder) && !(entry && belongsTo(folder, folder))) return [];
  const server =
    django(folder) ?? (isIn("fastapi") ? fastApi(folder) : undefined) ?? (isIn("flask") ? flask(folder) : undefined);
  if (!server) return [];
  const { manager, commands } = installOf(
    folder,
    server.framework,
    server.needs && !isIn(server.needs) ? [server.needs] : [],
  );
  const source = folder.sources(/\.py$|^\.env/).map((file) => folder.read(file));
  return [
    {
      folder,
      name: `${server.framework} with ${manager}`,
      side: "server",
      install: [venvOf(folder), ...commands, ...(server.prepare ?? [])],
      migrate: server.migrate ?? [],
      seed: [],
      ways: [{ label: "", start: server.start }],
      env: { PATH: "$PWD/.venv/bin:$PATH", ...server.env },
      usualPort: server.usualPort,
      postgres:
        isIn("(psycopg|asyncpg)") && /DATABASE_URL|env\.db/i.test(source.join()) && !/sqlite/.test(source.join()),
      tests: isIn("pytest")
        ? ['python -m pytest --junitxml "$(mktemp "$TEST_REPORTS/XXXXXX")".xml']
        : (server.tests ?? []),
    },
  ];
}
