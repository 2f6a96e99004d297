import { z } from "zod";
import { isPictureNote } from "../../agent/claude/own-files.ts";
import { plainNameOf } from "../../agent/claude/tool-names.ts";
import type { Entry } from "../../domain/views/types.ts";

const Piece = z.object({ text: z.string().optional(), file: z.string().optional() });
const textOr = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((content) => (typeof content === "string" ? [{ type: "text", text: content }] : content), z.array(item));

const Block = Piece.extend({
  type: z.string(),
  thinking: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  input: z.record(z.string(), z.unknown()).optional().catch(undefined),
  tool_use_id: z.string().optional(),
  is_error: z.boolean().optional(),
  content: textOr(Piece).optional().catch(undefined),
});
const Line = z.object({ at: z.number(), from: z.string(), content: textOr(Block) });

/** A transcript's lines as entries, with each tool's answer put with its call. Version 0.1 stored the agent's own names and notes. */
export function entriesOf(transcript: string): Entry[] {
  const entries: Entry[] = [];
  const calls = new Map<string | undefined, Entry>();
  for (const { at, from, content } of transcript.split("\n").flatMap(parseLine)) {
    for (const block of content) {
      const { type, text = block.thinking ?? "" } = block;
      if (type === "tool_use") {
        const tool = block.name && plainNameOf(block.name);
        const call: Entry = { at, kind: "call", text: "", tool, input: fieldsOf(block.input) };
        calls.set(block.id, call);
        entries.push(call);
      } else if (type === "tool_result") {
        const { content: pieces = [], is_error: isError } = block;
        const texts = pieces.flatMap((each) => each.text ?? []).filter((each) => !isPictureNote(each));
        const answer = { text: texts.join("\n"), isError };
        Object.assign(calls.get(block.tool_use_id) ?? {}, answer, picturesIn(pieces));
      } else if (text.trim() || block.file) {
        const kind = type === "thinking" ? "thought" : from === "model" ? "said" : "task";
        entries.push({ at, kind, text, ...picturesIn([block]) });
      }
    }
  }
  return entries;
}

/** A crash can tear a line, and the rest is still worth reading. */
function parseLine(line: string): z.infer<typeof Line>[] {
  try {
    return [Line.parse(JSON.parse(line))];
  } catch {
    return [];
  }
}

function picturesIn(pieces: z.infer<typeof Piece>[]): Pick<Entry, "pictures"> {
  const pictures = pieces.flatMap(({ file }) => file ?? []);
  return pictures.length > 0 ? { pictures } : {};
}

/** Text stays as it was written, and a list gets a line for each item. */
function fieldsOf(input: Record<string, unknown> = {}): Record<string, string> {
  const shown = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.fromEntries(Object.entries(input).map(([name, value]) => [name, [value].flat().map(shown).join("\n")]));
}
