import { Refusal, type Tool, type ToolReply } from "../../domain/ports/tool.ts";
import { messageOf, Paused } from "../../domain/util/errors.ts";
import { MalformedCall } from "./input.ts";
import { serveTools, type ToolServer } from "./server.ts";

const MOST_MALFORMED_CALLS = 8;
const MOST_FAULTS = 3;

export interface RoleTools extends ToolServer {
  /** Whether the calls since the last question ended the role's turn. */
  takeEnding(): boolean;
}

/** Serves a role's tools from the harness's own process. `halt` gets what must end the run. */
export async function serveRoleTools(tools: Tool[], halt: (error: unknown) => void): Promise<RoleTools> {
  const replies: ToolReply[] = [];
  let malformedInARow = 0;
  const faultsInARow = new Map<string, number>();

  function explain(tool: string, error: unknown): string {
    malformedInARow = error instanceof MalformedCall ? malformedInARow + 1 : 0;
    if (error instanceof MalformedCall && malformedInARow >= MOST_MALFORMED_CALLS) {
      const sent = `The model sent ${malformedInARow} malformed calls in a row`;
      halt(new Paused(`${sent}. The last, to ${tool}:\n${error.problems}\nTry another model.`));
    }
    if (error instanceof Refusal) return error.message;
    const faults = (faultsInARow.get(tool) ?? 0) + 1;
    faultsInARow.set(tool, faults);
    if (error instanceof Paused || faults >= MOST_FAULTS) halt(error);
    return `The harness failed, which says nothing about the app. Try again. (${messageOf(error)})`;
  }

  async function answer(tool: string, call: () => Promise<ToolReply>): Promise<ToolReply> {
    try {
      const reply = await call();
      malformedInARow = 0;
      faultsInARow.delete(tool);
      return reply;
    } catch (error) {
      return { text: explain(tool, error), isError: true };
    }
  }

  const server = await serveTools({
    version: "1",
    tools,
    async around(tool, call) {
      const reply = await answer(tool, call);
      replies.push(reply);
      return reply;
    },
  });
  return {
    ...server,
    takeEnding() {
      const taken = replies.splice(0);
      return taken.at(-1)?.endsTurn === true && !taken.some(({ isError }) => isError);
    },
  };
}
