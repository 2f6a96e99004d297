import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { shrink } from "../../checks/tool/pictures.ts";
import { defineTool, type Tool, type ToolReply } from "../../domain/ports/tool.ts";
import type { QaContext } from "../context.ts";
import { isPictureOf } from "../prompts.ts";

/** Pictures in a reply, in order, whatever their format and size on disk. */
export function imagesOf(files: string[]): Promise<NonNullable<ToolReply["images"]>> {
  return Promise.all(
    files.map(async (file) => {
      const jpeg = await shrink(file);
      return { mimeType: "image/jpeg" as const, base64: jpeg.toString("base64") };
    }),
  );
}

/** Shows the scored examples. With that part switched off there is no such tool. */
export function examplesTool({ testBed: { examplesDir }, history }: QaContext, onShown?: () => void): Tool[] {
  if (!history.settings.parts.examples || !existsSync(examplesDir)) return [];
  const tool = defineTool({
    name: "design_examples",
    description:
      "Pictures of scored pages, with reasons. They set the scale for design scores, and are no styles to copy.",
    input: z.strictObject({}),
    async run() {
      const names = readdirSync(examplesDir).sort();
      const examples = names.filter((name) => name.endsWith(".md"));
      const pictures = examples.map((example) =>
        join(examplesDir, names.find((name) => isPictureOf(example, name)) ?? ""),
      );
      const texts = examples.map(
        (name, index) => `## Picture ${index + 1}\n${readFileSync(join(examplesDir, name), "utf8").trim()}`,
      );
      onShown?.();
      return { text: texts.join("\n\n"), images: await imagesOf(pictures) };
    },
  });
  return [tool];
}
