import { PassThrough } from "node:stream";
import { type HookCallback, query, type SDKUserMessage } from "@anthropic-ai/claude-agent-sdk";
import { refusalNotice } from "../../domain/settings/hosts.ts";
import { messageOf } from "../../domain/util/errors.ts";
import { oneLine, wholeCharacters } from "../../domain/util/text.ts";
import type { GatewayClient } from "../../gateway/gateway.ts";
import type { Network } from "../../sandbox/network/network.ts";
import { type Confined, keepLog } from "../../sandbox/process.ts";
import type { AgentContext, Assignment } from "../assignment.ts";
import type { Agent, Launch, Progress } from "../backend.ts";
import { adviceOnRejection } from "../recovery/advice.ts";
import type { Fault } from "../recovery/faults.ts";
import { serveRoleTools } from "../tools/role-tools.ts";
import { sdkExecutable } from "./executable.ts";
import { eventsIn, lacksTools, outcomeOf } from "./messages.ts";
import { sdkOptions } from "./options.ts";
import { SDK_TOOLS, SERVER_NAME } from "./tool-names.ts";

const EXIT_GRACE_MS = 3000;
const MOST_FAILURES = { paid: 4, free: 10 };
// The SDK spools a command's output to a file, in memory inside the sandbox. This ends a writer at 1 GiB.
const WITH_FILE_SIZE_LIMIT = ["/bin/sh", "-c", 'ulimit -f 2097152 2>/dev/null; exec "$@"', "whetstone"];

/** An agent gets a network of its own, unless its assignment brings one. */
export async function startAgent(context: AgentContext, work: Assignment, launch: Launch): Promise<Agent> {
  if (work.access.network) return startIn(work.access.network, context, work, launch);
  const network = await context.sandbox.openNetwork("agent");
  try {
    const agent = await startIn(network, context, work, launch);
    return { ...agent, stop: () => agent.stop().finally(() => network.close()) };
  } catch (error) {
    network.close();
    throw error;
  }
}

async function startIn(network: Network, context: AgentContext, work: Assignment, launch: Launch): Promise<Agent> {
  const executable = sdkExecutable();
  const readable = [...(work.access.readable ?? []), executable];
  const start = await context.sandbox.confine({ ...work.access, readable, network, runsCommands: true });
  const halt = new AbortController();
  const tools = work.tools.length > 0 ? await serveRoleTools(work.tools, (error) => halt.abort(error)) : undefined;
  const signal = AbortSignal.any([context.signal, halt.signal]);
  signal.throwIfAborted();

  let seen = { interrupted: false, compacted: false, usedTools: false };
  let hasEnded = false;
  const progress = (): Progress => ({ replies: client.replies, contextTokens: client.contextTokens });
  const hold = (): boolean => {
    if (mustStop(client)) return true;
    hasEnded ||= tools?.takeEnding() ?? false;
    if (hasEnded) return true;
    seen.interrupted ||= seen.compacted || launch.shouldInterrupt(progress());
    return seen.interrupted;
  };
  const client: GatewayClient = context.gateway.admit(work.role, work.limit, hold, work.key);
  await network.admit(Number(new URL(client.environment.ANTHROPIC_BASE_URL).port));
  const input = new PassThrough({ objectMode: true });
  let confined: Confined | undefined;
  let stderr = (): string => "";
  const stopNow = (): void => {
    client.revoke();
    void confined?.stop();
  };
  signal.addEventListener("abort", stopNow);

  // The SDK waits for a hook, so unlike a message this cannot arrive after the next request.
  const onCompaction = async (): Promise<object> => {
    seen.compacted = true;
    return {};
  };
  // To a command, a refusal looks like a network that is down, and a bound like a crash.
  const explain: HookCallback = async ({ hook_event_name }) => {
    const [refused, breaches = []] = await Promise.all([network.takeRefused(), confined?.afterCommand()]);
    const additionalContext = [refusalNotice(refused), ...breaches].filter(Boolean).join("\n");
    const hookEventName = hook_event_name === "PostToolUse" ? hook_event_name : "PostToolUseFailure";
    return additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : {};
  };
  const afterCommand = [{ matcher: SDK_TOOLS.shell, hooks: [explain] }];
  const options = sdkOptions(work, context.journal.history.settings, client, context.sandbox.shortHome);
  const { session } = launch;
  const messages = query({
    prompt: input,
    options: {
      ...options,
      model: launch.model,
      ...(session.isNew ? { sessionId: session.id } : { resume: session.id, resumeSessionAt: session.rewindTo }),
      ...(tools && {
        mcpServers: { [SERVER_NAME]: { type: "sdk", name: SERVER_NAME, instance: tools.instance } },
      }),
      hooks: {
        ...options.hooks,
        PostCompact: [{ hooks: [onCompaction] }],
        PostToolUse: afterCommand,
        PostToolUseFailure: afterCommand,
      },
      pathToClaudeCodeExecutable: executable,
      spawnClaudeCodeProcess({ command, args, env }) {
        const argv = [...WITH_FILE_SIZE_LIMIT, command, ...args];
        confined = start(argv, { cwd: work.cwd, env: env as Record<string, string> });
        stderr = keepLog(confined.child.stderr);
        if (signal.aborted) stopNow();
        return confined.child;
      },
    },
  });

  async function listen(): Promise<{ fault?: Fault; lastWords?: string }> {
    for (let next = await messages.next(); !next.done; next = await messages.next()) {
      const message = next.value;
      try {
        for (const event of eventsIn(message)) launch.onEvent(event);
      } catch (error) {
        halt.abort(error);
      }
      if (lacksTools(message, work.tools))
        return { fault: { kind: "tools", message: "the role's tools did not connect" } };
      // Bare mode runs no hooks.
      if (message.type === "system" && message.subtype === "compact_boundary") seen.compacted = true;
      if (message.type === "user") seen.usedTools ||= message.tool_use_result !== undefined;
      if (message.type === "result") return seen.interrupted || hasEnded ? {} : outcomeOf(message);
    }
    throw new Error("it ended with no result");
  }

  return {
    async takeTurn(text, uuid, briefing) {
      hasEnded = false;
      tools?.takeEnding();
      seen = { interrupted: false, compacted: false, usedTools: false };
      Object.assign(client, { replies: 0, failure: undefined, failures: 0 });
      const message = { role: "user", content: contentOf(text, briefing) } as const;
      input.write({ type: "user", uuid, message, parent_tool_use_id: null } satisfies SDKUserMessage);
      const { fault, lastWords = "" } = await listen().catch((error): Awaited<ReturnType<typeof listen>> => {
        return { fault: { kind: "agent", message: oneLine(`${messageOf(error)} ${stderr()}`, 400) } };
      });
      signal.throwIfAborted();
      // The gateway saw the wire, so its account outranks the SDK's, and no text in a tool's output can fake it.
      return { ...progress(), ...seen, lastWords, fault: seen.interrupted ? fault : (client.failure ?? fault) };
    },
    async stop() {
      client.revoke();
      input.end();
      await confined?.stop(signal.aborted ? 0 : EXIT_GRACE_MS);
      signal.removeEventListener("abort", stopNow);
      messages.close();
      await tools?.idle();
    },
  };
}

/** A cache is read only up to a mark, so the part that conversations share gets one of its own. */
function contentOf(text: string, briefing: string | undefined): SDKUserMessage["message"]["content"] {
  if (!briefing) return wholeCharacters(text);
  return [
    { type: "text", text: wholeCharacters(briefing), cache_control: { type: "ephemeral" } },
    { type: "text", text: wholeCharacters(text) },
  ];
}

/** The SDK mends some failures itself: it compacts, drops an image or an option, or tells the model to go on. */
function mustStop({ failure, failures }: GatewayClient): boolean {
  if (!failure) return false;
  if (failure.kind === "empty" || failure.kind === "overlong") return failures >= MOST_FAILURES.paid;
  if (failure.kind !== "http" || ![400, 404, 413].includes(failure.status)) return true;
  // After a 404 it asks once without streaming, which is all that some servers lack.
  if (failure.status === 404) return failures > 1;
  return failures >= MOST_FAILURES.free || adviceOnRejection(failure) !== undefined;
}
