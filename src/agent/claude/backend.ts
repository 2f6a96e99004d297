import type { UUID } from "node:crypto";
import { PassThrough } from "node:stream";
import { type Options, query, type SDKMessage, type SDKUserMessage } from "@anthropic-ai/claude-agent-sdk";
import { messageOf } from "../../domain/util/errors.ts";
import { oneLine, wholeCharacters } from "../../domain/util/text.ts";
import type { GatewayClient } from "../../gateway/gateway.ts";
import { type Confined, keepLog } from "../../sandbox/process.ts";
import type { AgentContext, Assignment } from "../assignment.ts";
import { adviceOnRejection, type Fault } from "../recovery/faults.ts";
import { SERVER_NAME, serveTools } from "../tool-server.ts";
import { sdkExecutable } from "./executable.ts";
import { sdkOptions } from "./options.ts";

export interface Progress {
  /** Whole replies that the model gave in this turn. */
  replies: number;
  contextTokens: number;
}

export interface Turn extends Progress {
  fault?: Fault;
  /** The harness ended the turn, between two of the role's steps. */
  interrupted: boolean;
  compacted: boolean;
  usedTools: boolean;
  lastWords: string;
}

export interface Launch {
  options: Pick<Options, "model" | "sessionId" | "resume" | "resumeSessionAt">;
  /** Asked before each request to the model. */
  shouldInterrupt(progress: Progress): boolean;
  onMessage(message: SDKMessage): void;
}

/** The SDK's process, in the sandbox. It lives from turn to turn, and so do the servers that it started. */
export interface Agent {
  /** Says one thing, and lets the role work until it ends its turn, is interrupted or fails. */
  takeTurn(text: string, id: UUID): Promise<Turn>;
  stop(): Promise<void>;
}

const EXIT_GRACE_MS = 3000;
const MOST_FAILURES = { paid: 4, free: 10 };
// The SDK spools a command's output to a file, in memory inside the sandbox. This ends a writer at 1 GiB.
const WITH_FILE_SIZE_LIMIT = ["/bin/sh", "-c", 'ulimit -f 2097152 2>/dev/null; exec "$@"', "whetstone"];

export async function startAgent(context: AgentContext, work: Assignment, launch: Launch): Promise<Agent> {
  const executable = sdkExecutable();
  const readable = [...(work.access.readable ?? []), executable];
  const start = await context.sandbox.confine({ ...work.access, readable });
  const halt = new AbortController();
  const tools = work.tools.length > 0 ? await serveTools(work.tools, (error) => halt.abort(error)) : undefined;
  const signal = AbortSignal.any([context.signal, halt.signal]);
  signal.throwIfAborted();

  let seen = { interrupted: false, compacted: false, usedTools: false };
  const progress = (): Progress => ({ replies: client.replies, contextTokens: client.contextTokens });
  const client: GatewayClient = context.gateway.admit(work.role, work.limit, () => {
    if (mustStop(client)) return true;
    seen.interrupted ||= seen.compacted || launch.shouldInterrupt(progress());
    return seen.interrupted;
  });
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
  const options = sdkOptions(work, context.journal.history.settings, client.environment, context.sandbox.shortHome);
  const messages = query({
    prompt: input,
    options: {
      ...options,
      ...launch.options,
      ...(tools && {
        mcpServers: { [SERVER_NAME]: { type: "sdk", name: SERVER_NAME, instance: tools.instance } },
      }),
      hooks: { ...options.hooks, PostCompact: [{ hooks: [onCompaction] }] },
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
        launch.onMessage(message);
      } catch (error) {
        halt.abort(error);
      }
      if (lacksTools(message, work)) return { fault: { kind: "tools", message: "the role's tools did not connect" } };
      // Bare mode runs no hooks.
      if (message.type === "system" && message.subtype === "compact_boundary") seen.compacted = true;
      if (message.type === "user") seen.usedTools ||= message.tool_use_result !== undefined;
      if (message.type === "result") return seen.interrupted ? {} : outcomeOf(message);
    }
    throw new Error("it ended with no result");
  }

  return {
    async takeTurn(text, uuid) {
      seen = { interrupted: false, compacted: false, usedTools: false };
      Object.assign(client, { replies: 0, failure: undefined, failures: 0 });
      const message = { role: "user", content: wholeCharacters(text) } as const;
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

/** The SDK mends some failures itself: it compacts, drops an image or an option, or tells the model to go on. */
function mustStop({ failure, failures }: GatewayClient): boolean {
  if (!failure) return false;
  if (failure.kind === "empty" || failure.kind === "overlong") return failures >= MOST_FAILURES.paid;
  if (failure.kind !== "http" || ![400, 404, 413].includes(failure.status)) return true;
  // After a 404 it asks once without streaming, which is all that some servers lack.
  if (failure.status === 404) return failures > 1;
  return failures >= MOST_FAILURES.free || adviceOnRejection(failure.status, failure.message) !== undefined;
}

function lacksTools(message: SDKMessage, { tools }: Assignment): boolean {
  if (message.type !== "system" || message.subtype !== "init") return false;
  return tools.some(({ name }) => !message.tools.includes(`mcp__${SERVER_NAME}__${name}`));
}

function outcomeOf(result: Extract<SDKMessage, { type: "result" }>): { fault?: Fault; lastWords?: string } {
  if (result.subtype === "success" && !result.is_error) return { lastWords: result.result };
  const message = oneLine(result.subtype === "success" ? result.result : result.errors.join(" "), 400);
  if (message.startsWith("No conversation found")) {
    return { fault: { kind: "spoilt", message: "the conversation's transcript is lost" } };
  }
  switch (result.terminal_reason) {
    case "rapid_refill_breaker":
      return { fault: { kind: "thrash", message: "compaction frees no room" } };
    case "blocking_limit":
    case "prompt_too_long":
    case "image_error":
      return { fault: { kind: "spoilt", message } };
    default:
      return { fault: { kind: "agent", message } };
  }
}
