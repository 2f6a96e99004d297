// One role's assignment with the real SDK, sandbox, gateway and journal, and none of the run around it.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { supervise } from "../../src/agent/supervisor.ts";
import { Settings } from "../../src/domain/settings/settings.ts";
import { Paused } from "../../src/domain/util/errors.ts";
import { openGateway } from "../../src/gateway/gateway.ts";
import { openUpstream } from "../../src/gateway/upstream.ts";
import { Journal } from "../../src/journal/journal.ts";
import { readJournal } from "../../src/journal/read.ts";
import { loadPrompts, render } from "../../src/roles/prompts.ts";
import { openSandbox } from "../../src/sandbox/sandbox.ts";
import { createWorld, writeFiles } from "./world.ts";

export const TASK = "Build the lighthouse.";
export const FACTS = "Two commits so far.";
export const DONE = { text: "Done." };
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

/** Answers the nth request with the nth step, and later ones with the last. A step may be a function. */
export function inOrder(...steps) {
  let next = 0;
  return (request, response) => {
    const step = steps[Math.min(next++, steps.length - 1)];
    return typeof step === "function" ? step(request, response) : step;
  };
}

export const times = (count, step) => Array.from({ length: count }, () => step);
export const occurrences = ({ text }, part) => text.split(part).length - 1;
export const sessionOf = ({ headers }) => headers["x-claude-code-session-id"];
export const asksForSummary = ({ body }) => JSON.stringify(body.messages.slice(-2)).includes("<summary>");
export const sized = (turn, tokens) => ({ ...turn, usage: { input_tokens: tokens } });

export async function openAgentWorld(script, { settings = {}, env = {} } = {}) {
  const world = await createWorld(script, env);
  const { root, clock, dir } = world;
  const runDir = join(root, "run");
  for (const folder of [runDir, dir]) mkdirSync(folder);
  const start = { id: "run", brief: TASK, dir, cwd: world.cwd, settings: Settings.parse(settings) };
  const prompts = loadPrompts();
  const upstream = openUpstream(world.env);
  const gateway = await openGateway({
    upstream,
    settings: start.settings,
    now: clock.now,
    unspent: () => start.settings.budget - context.journal.history.spend.usd,
    record: (event) => context.journal.append(event),
    onFault: (error) => stopper.abort(error),
  });
  let stopper = new AbortController();
  const context = {
    journal: await Journal.open(runDir, clock, start),
    gateway,
    clock,
    signal: stopper.signal,
    sandbox: await openSandbox({
      enabled: true,
      userEnvironment: world.env,
      secret: [],
      allowHosts: start.settings.allowHosts,
    }),
    transcriptsDir: join(runDir, "transcripts"),
    picturesDir: join(runDir, "pictures"),
    say: (prompt, values) => render(prompts, prompt, values),
    publish(name, markdown) {
      writeFiles(join(runDir, "exchange"), { [name]: markdown });
      return join(runDir, "exchange", name);
    },
  };
  onTestFinished(async () => {
    await Promise.all([gateway.close(), upstream.close()]);
    context.journal.close();
  });
  const agentHome = join(root, "agent");
  return Object.assign(world, {
    agentHome,
    exchange: join(runDir, "exchange"),
    append: (event) => context.journal.append(event),
    note: (text) => context.journal.append({ type: "noted", id: text, text }),
    history: () => context.journal.history,
    events: (type) => readJournal(runDir).events.filter((event) => event.type === type),
    sessions: () => new Set(world.requests.map(sessionOf)).size,
    /** Kills the agent at once. */
    stop: () => stopper.abort(new Paused("It was stopped.")),
    /** Forgets all that is not on disk, as a new process would. */
    async restart() {
      context.journal.close();
      stopper = new AbortController();
      Object.assign(context, { journal: await Journal.open(runDir, clock), signal: stopper.signal });
    },
    /** The conclusion, or "paused: " and the reason. */
    async assign({ key = "build", ...more } = {}) {
      context.journal.append({ type: "step-started", key });
      const work = {
        role: "generator",
        key,
        conversation: "generator",
        system: "You build.",
        task: TASK,
        builtInTools: ["shell", "read"],
        tools: [],
        cwd: dir,
        access: { home: agentHome, writable: [dir] },
        limit: () => undefined,
        reminder: async () => undefined,
        handoff: async () => FACTS,
        ...more,
      };
      return supervise(context, work).catch((error) => {
        if (error instanceof Paused) return `paused: ${error.message}`;
        throw error;
      });
    },
  });
}
