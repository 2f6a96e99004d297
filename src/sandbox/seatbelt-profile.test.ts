// No Mac runs these. They read the generated profile by the rule that the last matching line decides.
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../test/support/world.ts";
import { isInside } from "./mounts.ts";
import { seatbelt } from "./seatbelt.ts";
import { accessRules, baseProfile } from "./seatbelt-profile.ts";

const base = await baseProfile();

/** Throws unless the text is a series of whole lists. */
function rulesIn(profile) {
  const open = [[]];
  for (const [token] of profile.matchAll(/#?"(?:[^"\\]|\\.)*"|;.*|[()]|[^\s()]+/g)) {
    if (token === "(") open.push([]);
    else if (token === ")") open.at(-2).push(open.pop());
    else if (!token.startsWith(";")) open.at(-1).push(token.startsWith('"') ? JSON.parse(token) : token);
  }
  expect(open).toHaveLength(1);
  return open[0];
}

function allows(profile, operation, subject = "") {
  const covers = (name) => name === "default" || new RegExp(`^${name.replace("*", ".*")}$`).test(operation);
  const matches = ([kind, value, inner]) =>
    ({
      subpath: () => isInside(value, subject),
      literal: () => value === subject,
      "global-name": () => value === subject,
      "global-name-prefix": () => subject.startsWith(value),
      remote: () => value === "unix-socket" && matches(inner),
    })[kind]?.();
  const deciding = rulesIn(profile).findLast(([, ...parts]) => {
    const filters = parts.filter((part) => Array.isArray(part) && part[0] !== "with");
    return parts.some((part) => typeof part === "string" && covers(part)) && (!filters.length || filters.some(matches));
  });
  return deciding[0] === "allow";
}

function mac(name = "app", more = {}) {
  const root = temporaryFolder();
  const at = (path) => join(root, "user", path);
  writeFiles(at(""), { [`${name}/a`]: "", "runs/1/home/a": "", "runs/1/exchange/a": "", "tools/2/bin/.env": "" });
  symlinkSync(at("tools/2"), at("tools/current"));
  symlinkSync(at(""), join(root, "alias"));
  const view = {
    readable: ["/usr", at("tools/2/bin")],
    links: [at("tools/current")],
    hidden: [at("tools/2/bin/.env")],
  };
  const access = { home: at("runs/1/home"), writable: [join(root, "alias", name)], readable: [at("runs/1/exchange")] };
  const rules = accessRules(view, [at(""), at("runs")], { ...access, ...more }, "/private/tmp/whetstone-1");
  const profile = [base, ...rules].join("\n");
  const may = (operation, path) => allows(profile, operation, path.startsWith("/") ? path : at(path));
  return {
    profile,
    rights: (path) => (may("file-read-data", path) ? "r" : "") + (may("file-write-create", path) ? "w" : ""),
    may,
  };
}

test("a process reads and writes what it is given, and nothing else of the user's", () => {
  const { rights } = mac();
  const expected = {
    "app/index.html": "rw",
    "runs/1/home/.npmrc": "rw",
    "/private/tmp/whetstone-1/claude-501/output": "rw",
    "/dev/null": "rw",
    "runs/1/exchange/spec.md": "r",
    "tools/2/bin/node": "r",
    "tools/current": "r",
    "/usr/bin/git": "r",
    "/opt/homebrew/bin/node": "r",
    "tools/2/bin/.env": "",
    "tools/2/conf/db.yaml": "",
    "runs/1/journal.jsonl": "",
    ".ssh/id_rsa": "",
    "app-2/index.html": "",
    "/private/tmp/whetstone-2/a": "",
    "/Users/other/notes.txt": "",
    "/System/Volumes/Data/Users/other/notes.txt": "",
    "/opt/homebrew/var/postgresql/base": "",
  };
  expect(Object.fromEntries(Object.keys(expected).map((path) => [path, rights(path)]))).toEqual(expected);
});

test("the user's data in the workspace can be neither read, changed nor moved", () => {
  const workspace = temporaryFolder();
  const [parent, path] = [join(workspace, "api"), join(workspace, "api/.data")];
  const { rights, may } = mac("app", { writable: [workspace], hidden: [{ path, parents: [parent] }] });
  expect([join(path, "app.db"), join(parent, "main.py")].map(rights)).toEqual(["", "rw"]);
  expect([parent, join(parent, "main.py")].map((each) => may("file-write-unlink", each))).toEqual([false, true]);
});

test.each([".vscode/settings.json", ".idea/a.xml", ".gitmodules", ".git/hooks/pre-commit", ".git/config", ".bashrc"])(
  "a package that ships %s can be installed",
  (name) => {
    const { rights } = mac("app", { writable: [process.cwd()] });
    expect([name, `node_modules/a/${name}`].map((path) => rights(join(process.cwd(), path)))).toEqual(["rw", "rw"]);
  },
);

test.each(["my [new] app*", 'a") (allow default) ;', "back\\slash", "día"])(
  "a folder named %s is only a name",
  (name) => {
    const { rights } = mac(name);
    expect([`${name}/a`, "my n app/a", ".ssh/id_rsa"].map(rights)).toEqual(["rw", "", ""]);
  },
);

test("pip, PostgreSQL, file watchers and a browser get their services, and nothing may launch an app", () => {
  const { profile, may } = mac("app", { browser: true });
  expect(allows(profile, "mach-lookup", "com.apple.trustd.agent")).toBe(true);
  expect(allows(profile, "mach-lookup", "com.apple.FSEvents")).toBe(true);
  expect(allows(profile, "mach-register", "org.chromium.Chromium.MachPortRendezvousServer.7")).toBe(true);
  const operations = ["ipc-sysv-shm", "ipc-sysv-sem", "lsopen", "appleevent-send"];
  expect(operations.map((operation) => allows(profile, operation))).toEqual([true, true, false, false]);
  const sockets = ["/private/tmp/whetstone-1/tsx.pipe", "/private/var/run/docker.sock"];
  expect(sockets.map((socket) => may("network-outbound", socket))).toEqual([true, false]);
});

test("a command gets a temporary folder of its own, and a lifeline that lies outside the sandbox", async () => {
  const home = temporaryFolder();
  const jail = await seatbelt({ readable: [], links: [], hidden: [] }, [], "/usr/bin")({ home });
  const { argv, env, cleanUp } = jail({ argv: ["claude", "it's"], cwd: home, env: { TMPDIR: "/var/folders/x" } });
  const [lifeline, sandbox] = [argv.findIndex((word) => word.includes("pgrep")), argv.indexOf("/usr/bin/sandbox-exec")];
  expect([lifeline, sandbox, argv.slice(sandbox + 3)]).toEqual([2, 4, ["claude", "it's"]]);
  expect([existsSync(env.TMPDIR), env.CLAUDE_CODE_TMPDIR]).toEqual([true, env.TMPDIR]);
  expect(allows(argv[sandbox + 2], "file-write-create", join(env.TMPDIR, "claude-501"))).toBe(true);
  cleanUp();
  await expect.poll(() => existsSync(env.TMPDIR)).toBe(false);
});
