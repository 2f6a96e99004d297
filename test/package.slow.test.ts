// Installs the package as its users do, outside the checkout, and uses it as someone who is not root.
import { chmodSync, copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { NOBODY } from "../src/sandbox/access.ts";
import { counterFiles, MANIFEST } from "./support/counter.ts";
import { examplesIn, RELEASED_EXAMPLES, ROOT } from "./support/examples.ts";
import { createWorld, writeFiles } from "./support/world.ts";

const { name: NAME, files: SHIPPED } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const { stdout: CACHE } = await execa("npm", ["config", "get", "cache"]);

async function sourceFiles(...folders) {
  const { stdout } = await execa("git", ["ls-files", "-z", "-co", "--exclude-standard", ...folders], { cwd: ROOT });
  return stdout.split("\0").filter((file) => file && existsSync(join(ROOT, file)));
}

/** A machine with an installer, and a user who can read the install and not write it where the tests run as root. */
async function createMachine() {
  const world = await createWorld();
  const asInstaller = (program, args, cwd) =>
    execa(program, args, { cwd, env: { ...world.env, npm_config_cache: CACHE }, extendEnv: false });
  const own = join(world.root, "a user");
  const [home, work, temporary, bin] = ["home", "home/my work", "tmp", "home/.node/bin"].map((name) => join(own, name));
  for (const folder of [work, temporary, bin]) mkdirSync(folder, { recursive: true });
  // As a version manager keeps it. The tests' own Node may lie where no one else can reach it.
  copyFileSync(process.execPath, join(bin, "node"));
  const identity = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  chmodSync(world.root, 0o755);
  if (identity.uid) await execa("chown", ["-R", `${NOBODY}:${NOBODY}`, own]);
  const { ANTHROPIC_API_KEY, WHETSTONE_HOME, ...rest } = world.env;
  const env = {
    ...rest,
    HOME: home,
    TMPDIR: temporary,
    PATH: [bin, join(home, "closed-bin"), rest.PATH].join(delimiter),
  };
  const asUser = (program, args) =>
    execa(program, args, { cwd: work, env, extendEnv: false, reject: false, ...identity });
  expect((await asUser("id", ["-u"])).stdout).toMatch(/^[1-9]\d*$/);
  return { root: world.root, home, work, temporary, asInstaller, asUser };
}

async function expectDemoToPass({ asUser, home, temporary }, whetstone) {
  const { exitCode, stdout, stderr } = await asUser(whetstone, ["demo", "--json"]);
  expect(exitCode, stderr).toBe(0);
  const { run, dir, ...summary } = JSON.parse(stdout);
  expect(summary).toMatchObject({ outcome: "passed", rounds: 2, criteria: { passed: 3 } });
  expect(readdirSync(dir)).toEqual(expect.arrayContaining(["start.mjs", "e2e"]));
  // The report holds the built dashboard.
  const report = readFileSync(join(home, ".local/state/whetstone/runs", run, "report.html"), "utf8");
  expect(report).toContain("A restart forgets which books are finished");
  expect(readdirSync(temporary)).toEqual([]);
}

async function expectWhole(installed) {
  const shipped = [...(await sourceFiles(...SHIPPED)), "dist/web/app.js", "dist/index.d.ts", "schemas/check.json"];
  expect(shipped.filter((file) => !existsSync(join(installed, file)))).toEqual([]);
}

test("from the tarball, installed globally", async () => {
  const machine = await createMachine();
  const { root, asInstaller, asUser } = machine;
  const prefix = join(root, "global prefix");
  await asInstaller("npm", ["pack", "--pack-destination", root], ROOT);
  const tarball = readdirSync(root).find((name) => name.endsWith(".tgz"));
  await asInstaller("npm", ["install", "--global", "--prefix", prefix, `./${tarball}`], root);
  const [whetstone, installed] = [join(prefix, "bin/whetstone"), join(prefix, "lib/node_modules", NAME)];
  await expectWhole(installed);
  await expectDemoToPass(machine, whetstone);

  // On PATH, the install lies among the libraries that the sandbox shows.
  const has = (file) => `require("fs").existsSync(${JSON.stringify(join(installed, file))})`;
  const [answers] = await sourceFiles("calibration/*/answers.yaml");
  writeFiles(machine.work, {
    "app/whetstone-app.yaml": MANIFEST,
    "app/server.js": `require("http").createServer((_, response) =>
      response.end("package " + ${has("package.json")} + ", answers " + ${has(answers)})).listen(process.env.PORT)`,
    "hidden.yaml": '{ title: Hidden, steps: [{ expect: text, equals: "package true, answers false" }] }',
  });
  const hidden = await asUser("sh", ["-c", 'PATH="$0/bin:$PATH" whetstone check app hidden.yaml', prefix]);
  expect(hidden.exitCode, hidden.stdout + hidden.stderr).toBe(0);

  expect(existsSync(join(installed, "node_modules/@temporalio"))).toBe(false);
  const worker = await asUser(whetstone, ["worker", "--temporal", "127.0.0.1:9"]);
  expect(worker).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/npm install.*@temporalio/s) });
  for (const cloud of ["bedrock", "vertex"]) {
    const build = await asUser("env", [`WHETSTONE_PROVIDER=${cloud}`, whetstone, "build", "a counter"]);
    expect(build).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`install @anthropic-ai/${cloud}-sdk`) });
  }
});

test("from a git URL, installed in a project", async () => {
  const machine = await createMachine();
  const { root, work, asInstaller, asUser } = machine;
  const [clone, project] = [join(root, "clone"), join(root, "a project")];
  for (const file of await sourceFiles()) cpSync(join(ROOT, file), join(clone, file));
  const git = (...args) =>
    asInstaller("git", ["-c", "user.name=Test", "-c", "user.email=test@localhost", ...args], clone);
  await git("init");
  await git("add", ".");
  await git("commit", "-m", "The working tree");
  writeFiles(project, { "package.json": '{ "type": "module" }' });
  await asInstaller("npm", ["install", `git+${pathToFileURL(clone)}`], project);
  const whetstone = join(project, "node_modules/.bin/whetstone");
  await expectWhole(join(project, "node_modules", NAME));
  // The tarball's test runs the whole demo. This shows that the SDK's program is found where npm has hoisted it.
  const solo = await asUser(whetstone, ["demo", "solo", "--json"]);
  expect(JSON.parse(solo.stdout || "{}"), solo.stderr).toMatchObject({ outcome: "built" });

  // A query runs in the sandbox, on a package that npm has hoisted out of Whetstone's folder.
  writeFiles(work, {
    ...Object.fromEntries(Object.entries(counterFiles()).map(([name, text]) => [`app/${name}`, text])),
    "app/whetstone-app.yaml":
      'services: { web: { seed: touch "$DATA_DIR/app.db", start: node server.js } }\ndatabase: app.db',
    "sql.yaml": "{ title: SQL, steps: [{ expect: sql, query: select 1 as n, equals: [{ n: 1 }] }] }",
  });
  // Docker and sudo leave things about that this user cannot read.
  const closed = ["app/pgdata", "app/key.pem", "site/uploads", "../.npmrc", "../closed-bin"].map((name) =>
    join(work, name),
  );
  writeFiles(work, {
    "app/pgdata/a": "",
    "app/key.pem": "",
    "site/uploads/a": "",
    "../.npmrc": "",
    "../closed-bin/a": "",
  });
  writeFiles(work, {
    "site/index.html": "Hello",
    "hello.yaml": "{ title: Hi, steps: [{ expect: text, equals: Hello }] }",
  });
  for (const path of closed) chmodSync(path, 0o111);
  const checked = [
    await asUser(whetstone, ["check", "app", "sql.yaml"]),
    await asUser(whetstone, ["check", "site", "hello.yaml"]),
  ];
  for (const path of closed) chmodSync(path, 0o755);
  for (const { exitCode, stdout, stderr } of checked) expect(exitCode, stdout + stderr).toBe(0);

  // With the package's own declarations checked too, and none of its development dependencies.
  const examples = Object.fromEntries(
    [...RELEASED_EXAMPLES, ...examplesIn("library.md", "ts")].map((code, index) => [`example-${index}.ts`, code]),
  );
  const wrong = `import { build } from "${NAME}";
    // @ts-expect-error
    build("x", { settings: { thresholds: { desing: 8 } } });
    // @ts-expect-error
    build("x", { onEvent: (event) => event.type === "spent" && event.spec });`;
  writeFiles(project, { ...examples, "wrong.ts": wrong });
  const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), "--strict", "--module", "nodenext", "--noEmit"];
  await asInstaller(process.execPath, [...tsc, ...Object.keys(examples), "wrong.ts"], project);
  const entries = `import { build } from "${NAME}"; console.log(typeof build, import.meta.resolve("${NAME}/schemas/check.json"))`;
  const { stdout } = await asInstaller(process.execPath, ["--input-type=module", "-e", entries], project);
  expect(stdout).toMatch(/^function file:.*check\.json$/);
});

test("a global install from git that npm would break stops with the flag that it needs", async () => {
  // What npm sets while it prepares such a clone. A real one takes a minute to get this far.
  const env = { PATH: process.env.PATH, _PACOTE_NO_PREPARE_: "git+file:///clone", npm_config_global: "true" };
  const prepare = (more) =>
    execa(process.execPath, ["scripts/setup.mjs", "--package-only"], {
      cwd: ROOT,
      env: { ...env, ...more },
      extendEnv: false,
      reject: false,
    });
  expect(await prepare()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--install-links") });
  expect((await prepare({ npm_config_install_links: "true" })).exitCode).toBe(0);
});
