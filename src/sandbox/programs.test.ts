import { chmodSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { sandboxedUser } from "../../test/support/sandbox.ts";
import { writeFiles } from "../../test/support/world.ts";
import { allowedEnvironment } from "./environment.ts";

/** A text that starts with `#!` is a program, and one that starts with `->` is a link, where `~` is the folder. */
function lay(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    const [path, content] = [join(folder, name), text.replaceAll("~", folder)];
    mkdirSync(dirname(path), { recursive: true });
    if (content.startsWith("->")) symlinkSync(content.slice(2), path);
    else writeFiles(folder, { [name]: content });
    if (content.startsWith("#!")) chmodSync(path, 0o755);
  }
}

const NODE = "#!/usr/bin/env node\n";
const SAYS = 'console.log("it works")';
const ECHOES = "#!/bin/sh\necho it works";

test.each([
  [
    "a link into a global install, with a hoisted dependency",
    {
      "bin/tool": "->../store/node_modules/tool/bin/tool.cjs",
      "store/node_modules/tool/bin/tool.cjs": `${NODE}require("helper")`,
      "store/node_modules/helper/index.js": SAYS,
      "store/notes.txt": "SECRET",
    },
  ],
  [
    "a link into an unpacked package",
    {
      "bin/tool": "->~/package/bin/tool.cjs",
      "package/package.json": '{"bin":{"tool":"bin/tool.cjs"},"files":["engine/**"]}',
      "package/bin/tool.cjs": `${NODE}require("../dist/tool.cjs")`,
      "package/dist/tool.cjs": 'require("../engine/credentials.js")',
      "package/engine/credentials.js": SAYS,
      "package/.env": "SECRET",
      "package/conf/db.yaml": "SECRET",
    },
  ],
  [
    "a chain of links, through a linked folder",
    {
      "bin/tool": "->~/aliases/tool",
      "aliases/tool": "->../tools/current/bin/tool",
      "aliases/notes.txt": "SECRET",
      "tools/current": "->~/tools/2.0",
      "tools/2.0/bin/tool": '#!/bin/sh\n. "$(dirname "$(readlink -f "$0")")/../lib/main.sh"',
      "tools/2.0/lib/main.sh": "echo it works",
      "tools/2.0/lib/signing.key": "SECRET",
    },
  ],
  ["a folder on PATH that is itself a link", { bin: "->~/versions/2/bin", "versions/2/bin/tool": ECHOES }],
  [
    "a link to a lone script in a private folder",
    { "bin/tool": "->~/infra/deploy.sh", "infra/deploy.sh": ECHOES, "infra/hosts.txt": "SECRET" },
  ],
  [
    "a script whose interpreter lies elsewhere",
    { "bin/tool": `#!~/runtime/bin/node\n${SAYS}`, "runtime/bin/node": `->${realpathSync(process.execPath)}` },
  ],
  [
    "a folder with private neighbours, and links that lead to no program",
    {
      "bin/tool": ECHOES,
      "bin/notes": "->~/diary/today.txt",
      "bin/diary": "->~/diary",
      "bin/loop": "->loop",
      "bin/gone": "->~/nowhere",
      ...Object.fromEntries(
        ["conf", "config", "etc", "share", "include", "var", "diary"].map((name) => [`${name}/today.txt`, "SECRET"]),
      ),
    },
  ],
  [
    "a JDK, which needs a part of its conf",
    {
      "bin/tool": "#!/bin/sh\ncat ~/conf/security/java.security",
      "lib/jvm.cfg": "",
      "conf/security/java.security": "it works",
      "conf/management/jmxremote.password": "SECRET",
    },
  ],
])("a tool runs, and nothing private beside it shows: %s", async (_, files) => {
  const { home, run } = sandboxedUser();
  lay(join(home, "mine"), files);
  const { log } = await run(`tool; grep -RIs SECRET ${home}`, { path: [join(home, "mine/bin")] });
  expect(log).toBe("it works");
});

test("a link that a project's packages plant on PATH shows nothing outside them", async () => {
  const { home, run } = sandboxedUser();
  lay(home, {
    "app/node_modules/.bin/tool": "->../tool/cli.js",
    "app/node_modules/tool/cli.js": ECHOES,
    "app/node_modules/.bin/planted": "->~/private/bin/backup",
    "other/node_modules": "->~/private",
    "private/.bin/note": "SECRET",
    "private/bin/backup": "#!/bin/sh\n# SECRET",
  });
  const path = ["app", "other"].map((name) => join(home, name, "node_modules/.bin"));
  expect((await run(`tool; grep -RIs SECRET ${home}`, { path })).log).toBe("it works");
});

test("a version manager's shim finds the version that the user chose in their home", async () => {
  const { home, run } = sandboxedUser();
  lay(home, {
    ".tool-versions": "# mine\r\nmy-tool 2.1 # the default\r\n",
    ".asdf/shims/tool": '#!/bin/sh\nexec "$ASDF_DATA_DIR/installs/my-tool/$ASDF_MY_TOOL_VERSION/bin/tool"',
    ".asdf/installs/my-tool/2.1/bin/tool": ECHOES,
  });
  expect((await run("tool", { path: [join(home, ".asdf/shims")] })).log).toBe("it works");
});

test("of mise's settings only the versions pass, and the shell's own choice outranks them", () => {
  const { home } = sandboxedUser();
  lay(home, {
    ".local/share/mise/shims/.keep": "",
    ".config/mise/config.toml":
      '[env]\nTOKEN = "SECRET"\n[tools]\nnode = "22"\ngo = "1.24"\npython = ["3.12", { version = "3.11" }]\nodd = 1',
  });
  const allowed = allowedEnvironment({ HOME: home, MISE_GO_VERSION: "1.25", MISE_GITHUB_TOKEN: "SECRET" });
  expect(allowed).toMatchObject({ MISE_NODE_VERSION: "22", MISE_PYTHON_VERSION: "3.12 3.11", MISE_GO_VERSION: "1.25" });
  expect(JSON.stringify(allowed)).not.toContain("SECRET");
});
