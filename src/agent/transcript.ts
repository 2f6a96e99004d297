import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { oneLine } from "../domain/util/text.ts";
import { flatName } from "../domain/views/routes.ts";
import { savePicture } from "../journal/pictures.ts";
import type { AgentContext, Assignment } from "./assignment.ts";
import type { AgentEvent, Picture } from "./backend.ts";

export interface Transcript {
  said(text: string): void;
  heard(event: AgentEvent): void;
}

/**
 * The harness's own record of a conversation, in the content blocks of the Messages API. The agent keeps another in the
 * role's home, where the role can lose it.
 */
export function openTranscript(
  { transcriptsDir, picturesDir, journal, clock }: AgentContext,
  work: Assignment,
): Transcript {
  mkdirSync(transcriptsDir, { recursive: true });
  const file = join(transcriptsDir, `${flatName(work.conversation)}.jsonl`);
  const write = (from: "harness" | "model" | "tools", content: string | object[]): void =>
    appendFileSync(file, `${journal.mask.json(JSON.stringify({ at: clock.now(), from, content }))}\n`);
  const asFile = ({ mimeType, base64 }: Picture): object => ({
    type: "image",
    file: savePicture(picturesDir, Buffer.from(base64, "base64"), mimeType.replace("image/", "")),
  });

  return {
    said: (text) => write("harness", text),
    heard(event) {
      switch (event.type) {
        case "said":
          return write("model", event.text);
        case "thought":
          return write("model", [{ type: "thinking", thinking: event.text }]);
        case "notice":
          return write("tools", event.text);
        case "call": {
          const { id, tool, input, subject } = event;
          write("model", [{ type: "tool_use", id, name: tool, input }]);
          // Masked first, since a secret that is cut short would no longer be recognised.
          const text = journal.mask.text(`${tool.replaceAll("_", " ")} ${subject.replaceAll(`${work.cwd}/`, "")}`);
          return journal.append({ type: "activity", role: work.role, text: oneLine(text, 100), step: work.key });
        }
        case "result": {
          const content = [{ type: "text", text: event.text }, ...event.pictures.map(asFile)];
          return write("tools", [{ type: "tool_result", tool_use_id: event.id, is_error: event.isError, content }]);
        }
      }
    },
  };
}
