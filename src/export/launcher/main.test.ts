import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import getPort from "get-port";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { Manifest } from "../../domain/settings/manifest.ts";
import { writeLauncher } from "../../workspace/launcher.ts";

// Signals the launcher once told to, then waits for all else in this pid namespace to end, and names what does not.
const SUPERVISOR = `
node start.mjs $FLAGS </dev/null & launcher=$!
read -r signal && kill "-$signal" $launcher
wait $launcher; code=$?
for attempt in $(seq 300); do
  left=""
  for process in /proc/[0-9]*; do
    case \${process#/proc/} in 1|$$) ;; *) read -r name 2>/dev/null <$process/comm && left="$left $name";; esac
  done
  [ -z "$left" ] && break
  sleep 0.1
done
echo "left:$left"
exit $code`;

const SERVICES = {
  api: { dir: "api", install: "echo x >> installs", seed: 'echo seed >> "$DATA_DIR/notes"', start: "node api.cjs" },
  web: { start: "sleep 600 & node web.cjs" },
};

async function appWith(services = SERVICES) {
  const root = temporaryFolder();
  writeFiles(root, {
    "api/api.cjs": `const fs = require("fs"), file = process.env.DATA_DIR + "/notes";
      process.on("SIGTERM", () => { fs.appendFileSync(file, "saved on exit\\n"); process.exit() });
      require("http").createServer((_, response) => response.end(fs.readFileSync(file))).listen(process.env.PORT, "127.0.0.1")`,
    "web.cjs": `require("http").createServer(async (_, response) => response.end(await (await fetch(process.env.API_URL)).text()))
      .listen(process.env.PORT, "127.0.0.1")`,
  });
  await writeLauncher(root, Manifest.parse({ services }));
  return root;
}

async function launch(root, env = {}) {
  const jail = "--dev-bind / / --unshare-user --unshare-pid --proc /proc --die-with-parent".split(" ");
  const child = execa("bwrap", [...jail, "bash", "-c", SUPERVISOR], {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: root, PORT: String(await getPort()), ...env },
    extendEnv: false,
    reject: false,
    all: true,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let printed = "";
  child.stdout.on("data", (chunk) => (printed += chunk));
  async function awaitLine(pattern) {
    while (!pattern.test(printed)) await once(child.stdout, "data");
    return pattern.exec(printed)[1];
  }
  return {
    awaitLine,
    page: async () => (await fetch(await awaitLine(/Open (\S+) /))).text(),
    end(signal) {
      child.stdin.end(signal ? `${signal}\n` : "");
      return child;
    },
  };
}

test("installs, seeds once, keeps data from one start to the next, and Ctrl-C leaves no process", async () => {
  const root = await appWith();
  const first = await launch(root);
  expect(await first.page()).toBe("seed\n");
  expect(await first.end("INT")).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/left:$/) });

  const second = await launch(root);
  expect(await second.page()).toBe("seed\nsaved on exit\n");
  await second.end("INT");
  expect(readFileSync(join(root, "api/installs"), "utf8")).toBe("x\nx\n");
  expect(readFileSync(join(root, ".data/.gitignore"), "utf8")).toBe("*\n");
});

test("--no-seed leaves a new folder empty for good, and only HOST=0.0.0.0 opens the opened service to others", async () => {
  const root = await appWith({
    api: { ...SERVICES.api, start: 'echo -n "api $HOST " >> "$DATA_DIR/notes"; node api.cjs' },
    web: { start: 'echo "web $HOST" >> "$DATA_DIR/notes"; node web.cjs' },
  });
  const first = await launch(root, { FLAGS: "--no-seed", HOST: "0.0.0.0" });
  expect(await first.page()).toBe("api 127.0.0.1 web 0.0.0.0\n");
  await first.end("INT");
  const second = await launch(root, { HOST: "my-laptop" });
  expect(await second.page()).toMatch(/^api .*\nsaved on exit\napi 127.0.0.1 web 127.0.0.1\n$/);
  await second.end("INT");
});

test("a DATA_DIR that already holds data is neither seeded nor added to", async () => {
  const data = temporaryFolder();
  writeFiles(data, { notes: "mine\n", ".gitignore": "mine" });
  const app = await launch(await appWith(), { DATA_DIR: data });
  expect(await app.page()).toBe("mine\n");
  expect(readFileSync(join(data, ".gitignore"), "utf8")).toBe("mine");
});

test("a taken port is left to its owner", async () => {
  const other = createServer((_, response) => response.end("someone else"));
  await once(other.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void other.close());
  const { port } = other.address();
  const app = await launch(await appWith(), { PORT: String(port) });
  expect(await app.page()).toBe("seed\n");
  expect((await app.end("INT")).stdout).toContain(`Port ${port} is taken.`);
  expect(await (await fetch(`http://127.0.0.1:${port}`)).text()).toBe("someone else");
});

test.each([
  ["KILL", "while it serves", SERVICES, /(Open)/],
  ["INT", "while it installs", { web: { install: "echo installing; sleep 600", start: "false" } }, /(installing)/],
])("SIG%s %s leaves no process", async (signal, _, services, moment) => {
  const app = await launch(await appWith(services));
  await app.awaitLine(moment);
  expect((await app.end(signal)).stdout).toMatch(/left:$/);
});

test("a seed that failed is tried again", async () => {
  const root = await appWith({
    ...SERVICES,
    api: { ...SERVICES.api, seed: `test ! -e ../flaw\n${SERVICES.api.seed}` },
  });
  writeFiles(root, { flaw: "" });
  expect(await (await launch(root)).end()).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/seed.*"api"/) });
  rmSync(join(root, "flaw"));
  expect(await (await launch(root)).page()).toBe("seed\n");
});

test.each([
  [{ ...SERVICES, web: { start: "exit 3" } }, {}, 'The service "web" exited with 3 before it answered.\n$ exit 3'],
  [{ web: { dir: "gone", start: "true" } }, {}, expect.stringMatching(/could not be started in .*gone/)],
  [SERVICES, { PORT: "http" }, 'PORT must be a number from 1 to 65535, not "http".'],
])("a start that cannot work names the cause, and stops what it began (%#)", async (services, env, message) => {
  const ended = await (await launch(await appWith(services), env)).end();
  expect(ended).toMatchObject({ exitCode: 1, stderr: message, stdout: "left:" });
});
