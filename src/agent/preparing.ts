import type { Tool } from "../domain/ports/tool.ts";
import type { AgentEvent, ToolCall } from "./backend.ts";

/**
 * Gives a listener that lets tools start on calls whose turn has not come. Each gets another chance after every
 * result, which may have made what it needs.
 */
export function preparing(tools: Tool[]): (event: AgentEvent) => void {
  const waiting = new Map<string, ToolCall>();

  function prepare(call: ToolCall): void {
    const tool = tools.find(({ name }) => name === call.tool);
    const input = tool?.prepare && tool.input.safeParse(call.input);
    if (input?.success) tool?.prepare?.(input.data);
  }

  return (event) => {
    if (event.type === "call") {
      waiting.set(event.id, event);
      prepare(event);
    } else if (event.type === "result") {
      waiting.delete(event.id);
      for (const call of waiting.values()) prepare(call);
    }
  };
}
