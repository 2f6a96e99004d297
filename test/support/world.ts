import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { serveModel } from "../../src/demo/model-server.ts";
import { nextTurn } from "../../src/demo/scenes.ts";
import { Settings } from "../../src/domain/settings/settings.ts";
import { readJournal } from "../../src/journal/read.ts";
import { resumeRun, startRun } from "../../src/run/run.ts";
import { runFolders } from "../../src/run/store/store.ts";
import { allowedEnvironment } from "../../src/sandbox/environment.ts";

export const KEY = "dummy-key-that-must-not-leak";
export const BIN = join(import.meta.dirname, "../../dist/cli/main.js");

/** A folder that goes when the test ends. */
export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "whetstone-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** The files under a folder that hold a text. */
export function filesHolding(folder, text) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => readFileSync(file).includes(text));
}

/** A clock on which every wait is over at once. */
export function fastClock() {
  let skipped = 0;
  const now = () => Date.now() + skipped;
  return {
    now,
    async waitUntil(time, signal) {
      signal.throwIfAborted();
      skipped += Math.max(0, time - now());
    },
  };
}

/** Answers a model request with an API error. */
export function reject(response, status, message, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ type: "error", error: { type: "api_error", message } }));
}

/**
 * A user's machine in miniature: a home, a folder to work in, an allow-listed environment and a scripted model.
 * `script` is a list of scenes or a function of the request and response; assign `world.script` to change it.
 */
export async function createWorld(script = [], extraEnv = {}) {
  const root = temporaryFolder();
  const [home, cwd, store] = ["home", "work", "store"].map((name) => join(root, name));
  for (const folder of [home, cwd]) mkdirSync(folder);
  const server = await serveModel((request, response) => {
    world.requests.push({ ...request, role: request.headers["x-whetstone-role"], text: JSON.stringify(request.body) });
    return Array.isArray(world.script) ? nextTurn(world.script, request) : world.script(request, response);
  });
  onTestFinished(server.close);
  const env = {
    ...allowedEnvironment(process.env),
    HOME: home,
    TMPDIR: root,
    WHETSTONE_HOME: store,
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: server.url,
    ...extraEnv,
  };
  const world = {
    root,
    home,
    cwd,
    store,
    env,
    script,
    dir: join(cwd, "app"),
    requests: [],
    clock: fastClock(),
    requestsOf: (role) => world.requests.filter((request) => request.role === role),
    runDir: () => runFolders({ env, cwd })[0],
    events: (type) => readJournal(world.runDir()).events.filter((event) => !type || event.type === type),
    /** A run in this process, on the fast clock. */
    build: (settings = {}, options = {}) =>
      startRun(
        {
          brief: options.brief ?? "a counter",
          dir: world.dir,
          settings: Settings.parse({ sweepSeconds: 0, stack: "none", ...settings }),
        },
        { env, cwd, clock: world.clock, ...options },
      ),
    resume: (flags = {}, options = {}) =>
      resumeRun({ runDir: world.runDir(), flags }, { env, cwd, clock: world.clock, ...options }),
    /** The built command line, in a process of its own. */
    cli: (args, options = {}) =>
      execa(process.execPath, [BIN, ...args], {
        cwd,
        reject: false,
        extendEnv: false,
        ...options,
        env: { ...env, ...options.env },
      }),
  };
  return world;
}

/** All that the tools answered in the conversation that a request carries. */
export function toolResults({ body }) {
  return body.messages
    .flatMap(({ content }) => (Array.isArray(content) ? content : []))
    .filter((block) => block.type === "tool_result")
    .map(({ content }) => (typeof content === "string" ? content : content.map((part) => part.text ?? "").join("")));
}
