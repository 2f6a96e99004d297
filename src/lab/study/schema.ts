import { z } from "zod";
import { Settings } from "../../domain/settings/settings.ts";

export const Part = Settings.shape.parts.unwrap().keyof();
export type Part = z.infer<typeof Part>;

export const MOST_CELLS = 2000;

type Overrides<Value> = { [Key in keyof Value]?: Value[Key] extends object ? Partial<Value[Key]> : Value[Key] };

/** A default in one layer of settings would hide what the layer beneath it says. */
function withoutDefaults<Shape extends z.ZodRawShape>(
  schema: z.ZodObject<Shape, z.core.$strict>,
): z.ZodType<Overrides<z.output<typeof schema>>> {
  const fields = Object.entries(schema.shape).map(([name, field]) => {
    const bare = field instanceof z.ZodDefault || field instanceof z.ZodPrefault ? field.unwrap() : field;
    return [name, z.optional(bare instanceof z.ZodObject ? withoutDefaults(bare) : bare)];
  });
  return z.strictObject(Object.fromEntries(fields)) as never;
}

// What is left out belongs to a machine, or would make a run wait for a person.
const Shared = Settings.omit({
  browser: true,
  sandbox: true,
  bounds: true,
  instances: true,
  iterations: true,
  reviewPlan: true,
  onEnd: true,
});
// The grader needs these too, and must treat every app alike.
const Variant = Shared.omit({
  appEnv: true,
  allowServices: true,
  login: true,
  allowOrigins: true,
  allowHosts: true,
  prices: true,
});
const Grader = Settings.pick({
  model: true,
  effort: true,
  budget: true,
  rounds: true,
  prompts: true,
  sweepSeconds: true,
});

const text = z.string().trim().min(1);
const named = <Value extends z.ZodType>(value: Value) =>
  z.record(z.string().regex(/^\p{L}[\p{L}\p{M}\p{N} ._+-]{0,39}$/u), value, {
    error: ({ code }) =>
      code === "invalid_key"
        ? "a name starts with a letter, and has at most 40 letters, digits, spaces and . _ + -"
        : "give one or more, each on an indented line as NAME: VALUE, with no dash",
  });

const Brief = z.strictObject({
  text: text.optional(),
  file: text.optional(),
  criteria: z.union([text, z.array(text).min(1)]).optional(),
});
const BRIEF_FORM =
  "a brief is a text, or has `text` or `file`, and may have `criteria`: a file, or a list of texts. Quote a text that holds a colon";

/** What a user writes. docs/studies.md explains each field. */
export const StudyFile = z.strictObject({
  title: text.optional(),
  budget: z.number("give the cap for the whole study in dollars, as a plain number").positive(),
  repeats: z.int().positive().max(MOST_CELLS).default(4),
  briefs: named(z.union([text, Brief], BRIEF_FORM)),
  settings: withoutDefaults(Shared).default({}),
  variants: named(withoutDefaults(Variant)).default({}),
  ablate: z.union([z.boolean(), z.array(Part)], `give true, or a list from: ${Part.options.join(", ")}`).default(false),
  grader: withoutDefaults(Grader).default({}),
});
export type StudyFile = z.infer<typeof StudyFile>;
