// Installs what a fresh clone lacks, and builds it. Everything goes to standard error, which keeps `--json` clean.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";

export const root = join(import.meta.dirname, "..");

const forSlowTests = process.argv.includes("--for-slow-tests");

export const onPath = (name) =>
  (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, name)));
const succeeds = (program, ...args) => spawnSync(program, args, { stdio: "ignore" }).status === 0;
const readJson = (file) => JSON.parse(readFileSync(join(root, file), "utf8"));

function run(program, ...args) {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  if (spawnSync(program, args, { cwd: root, env, stdio: ["inherit", 2, 2] }).status === 0) return;
  console.error(`Set-up stopped, because this failed: ${[program, ...args].join(" ")}`);
  process.exit(2);
}

export function installPackages() {
  const { dependencies, devDependencies } = readJson("package.json");
  const locked = readJson("package-lock.json").packages;
  const isCurrent = (name) =>
    existsSync(join(root, "node_modules", name, "package.json")) &&
    readJson(`node_modules/${name}/package.json`).version === locked[`node_modules/${name}`]?.version;
  if (Object.keys({ ...dependencies, ...devDependencies }).every(isCurrent)) return;
  console.error("Installing npm packages.");
  // Under `npm install --global`, the environment would make this one global too.
  run(
    "npm",
    "ci",
    "--global=false",
    "--location=project",
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
  );
}

function buildIfStale() {
  const changedAt = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // Each part of the build is asked, so that one that failed halfway is done again.
  const builtAt = Math.min(...["dist/cli/main.js", "dist/web/app.js", "schemas/settings.json"].map(changedAt));
  const sources = ["src", "web"].flatMap((folder) =>
    [".", ...readdirSync(join(root, folder), { recursive: true })].map((name) => join(folder, name)),
  );
  if (sources.some((file) => !file.endsWith(".test.ts") && changedAt(file) > builtAt))
    run(process.execPath, "scripts/build.mjs");
}

const INSTALLERS = {
  "apt-get": [
    ["update", "-qq"],
    ["install", "-y", "-qq", "--no-install-recommends"],
  ],
  dnf: [["install", "-y"]],
  pacman: [["-S", "--needed", "--noconfirm"]],
  brew: [["install"]],
};

async function installPrograms() {
  const { findChromium } = await import("../dist/browser/engine/chromium.js");
  const installer = Object.keys(INSTALLERS).find(onPath);
  const isApt = installer === "apt-get";
  const missing = [
    !onPath("git") && "git",
    process.platform === "linux" && !onPath("bwrap") && "bubblewrap",
    !onPath("pgrep") && (isApt ? "procps" : "procps-ng"),
    !(await findChromium()) &&
      (isApt ? ["chromium", "fonts-liberation"] : installer === "brew" ? "google-chrome" : "chromium"),
    forSlowTests && !onPath("initdb") && !succeeds("sh", "-c", "ls /usr/lib/postgresql/*/bin/initdb") && "postgresql",
    !succeeds("python3", "-c", "import venv, ensurepip") && (isApt ? ["python3", "python3-venv"] : "python3"),
  ].flatMap((names) => names || []);
  if (missing.length === 0) return;
  if (!installer) {
    console.error(`Install these with your system's package manager, then try again: ${missing.join(", ")}`);
    process.exit(2);
  }

  const sudo = process.getuid() === 0 || installer === "brew" ? [] : ["sudo"];
  const commands = INSTALLERS[installer].map((args) => [...sudo, installer, ...args]);
  commands.at(-1).push(...missing);
  const shown = commands.map((command) => `  ${command.join(" ")}`).join("\n");
  console.error(`Installing ${missing.join(", ")}${sudo.length > 0 ? ". This needs sudo" : ""}:\n${shown}`);
  for (const command of commands) run(...command);
}

/** It makes replays faster, but is optional: only Debian packages it, and it is not worth a prompt for sudo. */
function installHeadlessShell() {
  const name = "chromium-headless-shell";
  if (onPath(name) || process.getuid() !== 0 || !succeeds("grep", "-qx", "ID=debian", "/etc/os-release")) return;
  console.error(`Installing ${name}.`);
  const [update, install] = INSTALLERS["apt-get"];
  if (!succeeds("apt-get", ...update) || !succeeds("apt-get", ...install, name)) console.error("Going on without it.");
}

/** The programs of the slow tests that Debian does not package, and the conda-forge package of each. */
const CONDA_PACKAGES = { temporal: "temporalio-cli", actionlint: "actionlint" };

/** Installs into `.tools/`, where test/support/programs.ts looks after PATH. */
function installTestPrograms() {
  const prefix = join(root, ".tools");
  const missing = Object.keys(CONDA_PACKAGES).filter((name) => !onPath(name) && !existsSync(join(prefix, "bin", name)));
  if (missing.length === 0) return;
  if (!onPath("micromamba")) {
    console.error(
      `The slow tests need ${missing.join(" and ")}. Put each on PATH, or install micromamba and try again: ` +
        "it will then fetch them from conda-forge into .tools/.",
    );
    process.exit(2);
  }
  console.error(`Installing ${missing.join(" and ")} from conda-forge into .tools/.`);
  const verb = existsSync(join(prefix, "conda-meta")) ? "install" : "create";
  const packages = missing.map((name) => CONDA_PACKAGES[name]);
  run("micromamba", verb, "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages);
}

/** npm first links its temporary clone into place, over the very folder that it is unpacking the dependencies into. */
function refuseLinkedInstallFromGit() {
  const { _PACOTE_NO_PREPARE_: isFromGit, npm_config_global, npm_config_install_links } = process.env;
  if (!isFromGit || npm_config_global !== "true" || npm_config_install_links === "true") return;
  console.error("A global install from git needs one more flag: npm install --global --install-links GIT_URL");
  process.exit(2);
}

export async function setUp() {
  refuseLinkedInstallFromGit();
  installPackages();
  buildIfStale();
  // npm prepares a package while it packs or installs it, which is no time to touch the system.
  if (process.argv.includes("--package-only")) return;
  await installPrograms();
  installHeadlessShell();
  if (forSlowTests) installTestPrograms();
}

if (realpathSync(process.argv[1]) === import.meta.filename) await setUp();
