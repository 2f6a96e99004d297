import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as words } from "shell-quote";
import { expect, test } from "vitest";
import { ROOT } from "../../test/support/examples.ts";
import { createWorld } from "../../test/support/world.ts";
import { program } from "./program.ts";

const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const preloading = (source) => ({ env: { NODE_OPTIONS: `--import=${asModule(source).replaceAll("'", "%27")}` } });

/** Fails the process as soon as it imports any package but the small ones for arguments and printing. */
const HOOKS = `export async function resolve(name, context, next) {
  const found = await next(name, context);
  if (/node_modules\\/(?!(commander|picocolors|get-east-asian-width)\\/)/.test(found.url)) throw new Error("It loaded " + name);
  return found;
}`;
const LEAN = preloading(`import { register } from "node:module"; register(${JSON.stringify(asModule(HOOKS))});`);

const COMMANDS = program().commands.map((command) => command.name());

test("--version and --help load neither the SDK, the browser nor any other large package", async () => {
  const world = await createWorld();
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect(await world.cli(["--version"], LEAN)).toMatchObject({ exitCode: 0, stdout: version });
  const { stdout } = await world.cli(["--help"], LEAN);
  for (const name of COMMANDS) expect(stdout).toMatch(new RegExp(`^  ${name} `, "m"));
  expect((await world.cli(["list"], LEAN)).stderr).toContain("It loaded");
});

test.each(COMMANDS)("nor does %s --help, and each of its examples parses", async (name) => {
  const { exitCode, stdout } = await (await createWorld()).cli([name, "--help"], LEAN);
  expect(exitCode).toBe(0);
  const examples = stdout.split("Examples:\n")[1].match(/(?<=^ {2}whetstone ).*/gm);
  for (const example of examples) {
    const root = program();
    const ran = [];
    for (const command of root.commands) command.action(() => void ran.push(command.name()));
    const typed = words(example);
    const end = typed.findIndex((word) => typeof word !== "string");
    root.parse(end < 0 ? typed : typed.slice(0, end), { from: "user" });
    expect(ran).toEqual([name]);
  }
});

test("a terminal gets colour unless NO_COLOR is set, and a pipe gets none", async () => {
  const world = await createWorld([], { TERM: "xterm-256color" });
  cpSync(join(ROOT, "test/stored/journal-only"), join(world.store, "runs/old"), { recursive: true });
  const { env } = preloading("process.stdout.isTTY = process.stderr.isTTY = true;");
  const isColoured = async (env) => {
    const { all } = await world.cli(["status", "old"], { env, all: true });
    expect(all).toContain("PASSED");
    return all.includes("\u001b[");
  };
  expect(await Promise.all([env, { ...env, NO_COLOR: "1" }, {}].map(isColoured))).toEqual([true, false, false]);
});
