import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { z } from "zod";
import type { Turn } from "../app/fakes/scripted-reply.ts";
import { MANIFEST_FILE } from "../domain/settings/manifest.ts";
import { Settings } from "../domain/settings/settings.ts";
import { messageOf } from "../domain/util/errors.ts";
import { tail } from "../domain/util/text.ts";
import { startRun } from "../run/run.ts";
import { type Invocation, storeFolder } from "../run/store/store.ts";
import { remove } from "../workspace/files.ts";
import { withScriptedModel } from "./demo.ts";
import type { ModelRequest } from "./model-server.ts";
import { call, type Scene, shellCall } from "./scenes.ts";

export interface TrialStep {
  name: string;
  problem?: string;
}

const BRIEF = "Try this machine.";
const MOST_MINUTES = 10;
const NO_APP = "This stack has no skeleton to start.";

const AGENT = `set -e
echo trial > trial.txt; git add trial.txt; git commit -qm trial
mkdir -p "\${TMPDIR:-/tmp}/trial"; [ -e ${MANIFEST_FILE} ] || echo "${NO_APP}"`;
const INSTALL = `set -e; cd "\${TMPDIR:-/tmp}/trial"; echo {} > package.json
npm install --fetch-retries 0 --fetch-timeout 30000 ms; node -e 'require("ms")'`;

const ToolResult = z.object({
  type: z.literal("tool_result"),
  is_error: z.boolean().default(false),
  content: z.union([
    z.string(),
    z.array(z.object({ text: z.string().default("") })).transform((parts) => parts.map(({ text }) => text).join("\n")),
  ]),
});

function lastResult({ body }: ModelRequest): z.infer<typeof ToolResult> | undefined {
  const blocks = body.messages.flatMap(({ content }) => (typeof content === "string" ? [] : content));
  return ToolResult.safeParse(blocks.findLast(({ type }) => type === "tool_result")).data;
}

/**
 * Starts a real run with the user's sandbox, stack and browser and a scripted model, and throws it away. Returns the
 * steps that were tried, of which only the last can have a problem.
 */
export async function trialRun(invocation: Invocation, given: Settings, signal?: AbortSignal): Promise<TrialStep[]> {
  const { sandbox, bounds, allowHosts, browser } = given;
  const stack = given.stack === "none" ? "static" : given.stack;
  const parts = { planner: false, evaluator: false };
  const settings = Settings.parse({ sandbox, bounds, allowHosts, browser, stack, parts });
  const plan: { name: string; turn: Turn }[] = [
    { name: "an agent starts, and runs a command", turn: shellCall(AGENT, "commit") },
    { name: "an agent installs a package", turn: shellCall(INSTALL, "install") },
    { name: `the ${stack} stack installs, starts and opens in the browser`, turn: call("browser") },
  ];

  const done: TrialStep[] = [];
  const stopper = new AbortController();
  let isOver = false;
  function stop(problem?: string): void {
    if (!isOver && problem) done.push({ name: plan[done.length]?.name ?? "", problem });
    isOver = true;
    stopper.abort();
  }
  function afterStep(_: string, request: ModelRequest): Turn {
    const { is_error, content } = lastResult(request) ?? { is_error: true, content: "The agent gave no result." };
    if (content.includes(NO_APP)) plan.pop();
    if (is_error) stop(tail(content.trim(), 2000) || "It failed, and said nothing.");
    else if (!isOver) done.push({ name: plan[done.length]?.name ?? "" });
    const next = isOver ? undefined : plan[done.length];
    if (!next) stop();
    return next?.turn ?? { text: "Done." };
  }
  const scene: Scene = {
    role: "generator",
    cue: /Try this machine/,
    turns: [...plan.slice(0, 1).map(({ turn }) => turn), ...plan.map(() => afterStep)],
  };

  // Beside the real runs, so that it meets the same disk and the same kind of path.
  const folder = join(storeFolder(invocation), `trial-${randomUUID()}`);
  const timer = setTimeout(() => stop(`It did not end within ${MOST_MINUTES} minutes.`), MOST_MINUTES * 60_000);
  try {
    const { summary } = await withScriptedModel([scene], invocation.env, (env) =>
      startRun(
        { brief: BRIEF, dir: join(folder, "app"), settings },
        {
          ...invocation,
          env: { ...env, WHETSTONE_HOME: join(folder, "store") },
          signal: AbortSignal.any([stopper.signal, ...(signal ? [signal] : [])]),
          // A real run would wait and try again.
          onEvent: (event) => event.type === "waiting" && stop(event.reason),
        },
      ),
    );
    stop(summary.reason ?? "The run ended before this step.");
  } catch (error) {
    stop(messageOf(error));
  } finally {
    clearTimeout(timer);
    await remove(folder).catch(() => {});
  }
  return done;
}
