// What the rest of Whetstone knows of an agent. `claude/` implements it on the Claude Agent SDK.
import type { UUID } from "node:crypto";
import type { Fault } from "./recovery/faults.ts";

/** The tools that an agent brings itself, as opposed to those that the harness serves. */
export type BuiltInTool = "shell" | "read" | "write" | "edit" | "list" | "search";

export interface Picture {
  mimeType: string;
  base64: string;
}

export interface ToolCall {
  type: "call";
  id: string;
  /** The name that users see. */
  tool: string;
  input: unknown;
  /** Equal for two calls that do the same thing, however the model describes them. */
  signature: string;
  /** The file, command or title that it is about, for a line of progress. */
  subject: string;
}

export interface ToolResult {
  type: "result";
  /** The id of the call that it answers. */
  id: string;
  text: string;
  pictures: Picture[];
  isError: boolean;
}

/** `notice` is text that the agent itself adds to the conversation, such as the summary after a compaction. */
export type AgentEvent = { type: "said" | "thought" | "notice"; text: string } | ToolCall | ToolResult;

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

export interface Watchers {
  /** Asked before each request to the model. */
  shouldInterrupt(progress: Progress): boolean;
  onEvent(event: AgentEvent): void;
}

export interface Launch extends Watchers {
  model: string;
  /** With `rewindTo`, a session that goes on forgets all that came after that message. */
  session: { id: string; isNew: boolean; rewindTo?: UUID };
}

/** An agent's process, in the sandbox. It lives from turn to turn, and so do the servers that it started. */
export interface Agent {
  /** Says one thing, and lets the role work until it ends its turn, is interrupted or fails. */
  takeTurn(text: string, id: UUID, briefing?: string): Promise<Turn>;
  stop(): Promise<void>;
}
