import type { Clock } from "../domain/ports/clock.ts";
import type { Limit } from "../domain/ports/model-failure.ts";
import type { Tool } from "../domain/ports/tool.ts";
import type { Role } from "../domain/settings/settings.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Journal } from "../journal/journal.ts";
import type { Access } from "../sandbox/access.ts";
import type { Environment } from "../sandbox/environment.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { BuiltInTool } from "./backend.ts";

/** One piece of work for one role. */
export interface Assignment {
  role: Role;
  /** The step that it belongs to. */
  key: string;
  /** Assignments with the same name carry on one conversation. */
  conversation: string;
  /** The role's standing instructions. With `withStockPrompt` they follow the agent's own coding prompt. */
  system: string;
  withStockPrompt?: boolean;
  /** What a new conversation is told before its task. Those that are told the same share a cached prefix. */
  briefing?: string;
  task: string;
  builtInTools: BuiltInTool[];
  tools: Tool[];
  cwd: string;
  access: Access;
  environment?: Environment;
  /** Has the service cache the conversation for an hour, instead of five minutes. */
  hourCache?: boolean;
  /** Asked before each request to the model. */
  limit(): Limit | undefined;
  /** What to tell a role that ends its turn too soon; nothing once its work is in. */
  reminder(): Promise<string | undefined>;
  /** Where things stand, for a fresh conversation that takes over from one that cannot go on. */
  handoff(): Promise<string>;
}

/** What every conversation in a run shares. */
export interface AgentContext {
  journal: Journal;
  gateway: Gateway;
  sandbox: Sandbox;
  clock: Clock;
  /** Aborted, with the reason, when the run must stop. */
  signal: AbortSignal;
  transcriptsDir: string;
  picturesDir: string;
  /** The words in which the harness itself speaks to a role. */
  say(prompt: string, values?: Record<string, string>): string;
  /** Writes a document that every role can read and none can write, and returns its path. */
  publish(name: string, markdown: string): string;
}
