import type { z } from "zod";

/** The value in a JSON text; nothing if it is no JSON, or not of this shape. */
export function parseJson<Schema extends z.ZodType>(text: string, schema: Schema): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
