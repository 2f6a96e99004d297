import { query, type SDKMessage } from "@anthropic-ai/claude-agent-sdk";
import { messageOf, Paused } from "../domain/errors.ts";
import { oneLine, wholeCharacters } from "../domain/text.ts";
import { type Confined, keepLog } from "../sandbox/process.ts";
import type { Assignment, Studio } from "./assignment.ts";
import { sdkExecutable } from "./executable.ts";
import type { Fault } from "./faults.ts";
import { sdkOptions } from "./sdk-options.ts";
import { SERVER_NAME, serveTools } from "./tool-server.ts";
import { openTranscript } from "./transcript.ts";

export interface Session {
  id: string;
  isNew: boolean;
}

export interface TurnResult {
  /** Whole replies that the model gave. */
  replies: number;
  fault?: Fault;
}

const MOST_TOOL_FAULTS = 3;
const EXIT_GRACE_MS = 3000;

/** Starts the agent in the sandbox, says one thing to it, and lets it work until it ends its turn or fails. */
export async function takeTurn(studio: Studio, work: Assignment, session: Session, text: string): Promise<TurnResult> {
  const executable = sdkExecutable();
  const start = await studio.sandbox.confine({
    ...work.access,
    readable: [...(work.access.readable ?? []), executable],
  });
  const transcript = openTranscript(studio, work);
  const halt = new AbortController();
  const signal = AbortSignal.any([studio.signal, halt.signal]);
  signal.throwIfAborted();

  let toolFaults = 0;
  const tools = serveTools(work.tools, (error) => {
    if (error instanceof Paused || ++toolFaults >= MOST_TOOL_FAULTS) halt.abort(error);
  });
  const pass = studio.gateway.admit(work.role, work.limit);
  let agent: Confined | undefined;
  let stderr = (): string => "";
  const stopNow = (): void => {
    pass.revoke();
    void agent?.stop();
  };
  signal.addEventListener("abort", stopNow);

  let fault: Fault | undefined = { kind: "agent", message: "it ended with no result" };
  let hasResult = false;
  try {
    transcript.said(text);
    const messages = query({
      prompt: wholeCharacters(text),
      options: {
        ...sdkOptions(work, studio.journal.history.settings, pass.environment),
        ...(session.isNew ? { sessionId: session.id } : { resume: session.id }),
        ...(work.tools.length > 0 && {
          mcpServers: { [SERVER_NAME]: { type: "sdk", name: SERVER_NAME, instance: tools.instance } },
        }),
        pathToClaudeCodeExecutable: executable,
        spawnClaudeCodeProcess({ command, args, env }) {
          agent = start([command, ...args], { cwd: work.cwd, env: env as Record<string, string> });
          stderr = keepLog(agent.child.stderr);
          if (signal.aborted) stopNow();
          return agent.child;
        },
      },
    });
    for await (const message of messages) {
      try {
        transcript.heard(message);
      } catch (error) {
        halt.abort(error);
      }
      if (lacksTools(message, work)) {
        fault = { kind: "agent", message: "its tools did not connect" };
        break;
      }
      if (message.type !== "result") continue;
      hasResult = true;
      fault = faultIn(message);
    }
  } catch (error) {
    // After a failed result the SDK throws the same news again.
    if (!hasResult) fault = { kind: "agent", message: oneLine(`${messageOf(error)} ${stderr()}`, 400) };
  } finally {
    signal.removeEventListener("abort", stopNow);
    pass.revoke();
    await agent?.stop(signal.aborted ? 0 : EXIT_GRACE_MS);
    await tools.idle();
  }
  signal.throwIfAborted();
  // The gateway saw the wire, so its account outranks the SDK's, and no text in a tool's output can fake it.
  return { replies: pass.replies, fault: pass.failure ?? fault };
}

function lacksTools(message: SDKMessage, { tools }: Assignment): boolean {
  if (message.type !== "system" || message.subtype !== "init") return false;
  return tools.some(({ name }) => !message.tools.includes(`mcp__${SERVER_NAME}__${name}`));
}

function faultIn(result: Extract<SDKMessage, { type: "result" }>): Fault | undefined {
  if (result.subtype !== "success") return { kind: "agent", message: oneLine(result.errors.join(" "), 400) };
  return result.is_error ? { kind: "agent", message: oneLine(result.result, 400) } : undefined;
}
