import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { SDKMessage } from "@anthropic-ai/claude-agent-sdk";
import { z } from "zod";
import { oneLine } from "../domain/util/text.ts";
import { flatName } from "../domain/views/routes.ts";
import { savePicture } from "../journal/pictures.ts";
import type { AgentContext, Assignment } from "./assignment.ts";
import { SERVER_NAME } from "./tool-server.ts";

const Image = z.object({ type: z.literal("image"), source: z.object({ media_type: z.string(), data: z.string() }) });
const Fields = z.record(z.string(), z.unknown());
const SUBJECTS = ["description", "file_path", "title", "command", "pattern", "action", "criterion", "name"];

export interface Transcript {
  said(text: string): void;
  heard(message: SDKMessage): void;
}

/** The harness's own record of a conversation. The SDK keeps another in the role's home, where the role can lose it. */
export function openTranscript(
  { transcriptsDir, picturesDir, journal, clock }: AgentContext,
  work: Assignment,
): Transcript {
  mkdirSync(transcriptsDir, { recursive: true });
  const file = join(transcriptsDir, `${flatName(work.conversation)}.jsonl`);
  const withPicturesAsFiles = (_key: string, value: unknown): unknown => {
    if ((value as { type?: unknown } | null)?.type !== "image") return value;
    const source = Image.safeParse(value).data?.source;
    if (!source) return value;
    const extension = source.media_type.replace("image/", "");
    return { type: "image", file: savePicture(picturesDir, Buffer.from(source.data, "base64"), extension) };
  };
  const write = (from: string, content: unknown): void =>
    appendFileSync(
      file,
      `${journal.mask.json(JSON.stringify({ at: clock.now(), from, content }, withPicturesAsFiles))}\n`,
    );

  return {
    said: (text) => write("harness", text),
    heard(message) {
      if (message.type === "user") write("tools", message.message.content);
      // The SDK words a failed request as if the model had said it.
      if (message.type !== "assistant" || message.error) return;
      write("model", message.message.content);
      for (const block of message.message.content) {
        if (block.type !== "tool_use") continue;
        journal.append({ type: "activity", role: work.role, text: describeCall(block.name, block.input, work.cwd) });
      }
    },
  };
}

function describeCall(name: string, input: unknown, cwd: string): string {
  const fields = Fields.safeParse(input).data ?? {};
  const subject = SUBJECTS.map((key) => fields[key]).find((value) => typeof value === "string") ?? "";
  const tool = name.replace(`mcp__${SERVER_NAME}__`, "").replaceAll("_", " ");
  return oneLine(`${tool} ${subject.replaceAll(`${cwd}/`, "")}`, 100);
}
