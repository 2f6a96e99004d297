import { z } from "zod";

const target = z.string().min(1);
const text = z.union([z.string(), z.number(), z.boolean()], "must be text").transform(String);
const NUMBER = /^(-?\d+(\.\d+)?|\$\{.+\})$/;
const amount = z.union([z.number(), z.string().regex(NUMBER, "must be a number")], "must be a number");
const offset = z.union([z.number(), z.string().regex(/^-?\d+(\.\d+)?%$/, 'must be pixels or a share like "50%"')]);
const point = z.tuple([offset, offset], 'must be [x, y], in pixels or like "50%"');
const distance = z.tuple([z.number(), z.number()], "must be [right, down] in pixels");
const region = z.tuple([offset, offset, offset, offset], "must be [x, y, width, height]");
const milliseconds = z.number().positive().max(30_000);
const hertz = z.number().min(20).max(20_000);
const base64 = z.base64().max(2_000_000);
const pattern = z.string().refine(isPattern, "must be a regular expression");
const keys = z.array(z.enum(["Shift", "Control", "Alt", "Meta"])).optional();
const side = z.enum(["x", "y", "width", "height"]);
const pixels = z.int().min(1).max(4000);
const method = z
  .string()
  .regex(/^(get|head|post|put|patch|delete|options)$/i, "must be GET, HEAD, POST, PUT, PATCH, DELETE or OPTIONS")
  .optional();
const entries = z.record(z.string(), z.json()).optional();
/** The control may be disabled, and then nothing happens. */
const attempt = { try: z.boolean().optional() };
export type Point = z.infer<typeof point>;

const comparison = {
  equals: text.optional(),
  contains: text.optional(),
  matches: pattern.optional(),
  above: amount.optional(),
  below: amount.optional(),
};
const range = { equals: amount.optional(), above: amount.optional(), below: amount.optional() };

const action = <Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.strictObject({ do: z.literal(name), ...shape, proves: z.boolean().optional() });

const expectation = <Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.strictObject({ expect: z.literal(name), ...shape, not: z.boolean().optional(), for: milliseconds.optional() });

/** A step by which the check arranges what the page finds. */
const staging = <Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.strictObject({
    do: z.literal(name),
    ...shape,
    proves: z.literal(false, `${name} only prepares: mark what the user does`).optional(),
  });

const needs = (...fields: string[]) =>
  z.refine<Record<string, unknown>>((step) => fields.some((field) => step[field] !== undefined), {
    message: `needs one of ${fields.join(", ")}`,
  });
const compares = needs(...Object.keys(comparison));
const measures = needs(...Object.keys(range));

/** One reply of the app's own model: words, a call to one of the app's tools, or an HTTP error. */
const ModelReply = z
  .strictObject({
    text: text.optional(),
    tool: z.string().optional(),
    input: z.json().optional(),
    error: z.int().min(400).max(599).optional(),
  })
  .check(needs("text", "tool", "error"));
export type ModelReply = z.infer<typeof ModelReply>;

export const Action = z.discriminatedUnion("do", [
  action("goto", { path: z.string() }),
  action("reload", {}),
  action("back", {}),
  action("click", {
    target,
    at: point.optional(),
    double: z.boolean().optional(),
    button: z.enum(["left", "right", "middle"]).optional(),
    keys,
    ...attempt,
  }),
  action("tap", { target, at: point.optional(), ms: milliseconds.optional() }),
  action("swipe", { target, at: point.optional(), by: distance, ms: milliseconds.optional() }),
  action("hover", { target, at: point.optional() }),
  action("fill", { target, value: text, ...attempt }),
  action("type", { target: target.optional(), value: text }),
  action("select", { target, value: text, ...attempt }),
  action("tick", { target, checked: z.boolean().optional(), ...attempt }),
  action("press", { target: target.optional(), key: text, times: z.int().min(1).max(200).optional() }),
  action("hold", { target: target.optional(), key: text, ms: milliseconds.optional() }),
  action("drag", {
    target,
    at: point.optional(),
    to: target.optional(),
    toAt: point.optional(),
    by: distance.optional(),
    keys,
  }).check(needs("to", "toAt", "by")),
  action("draw", { target, points: z.array(point).min(2).max(200), keys }),
  action("scroll", { target: target.optional(), by: distance.optional() }).check(needs("target", "by")),
  action("upload", {
    target,
    name: z
      .string()
      .regex(/^[^/\\]+$/, "must be a file name with no folder")
      .optional(),
    download: z.string().min(1).optional(),
    text: text.optional(),
    base64: base64.optional(),
    picture: z.strictObject({ color: z.string(), width: pixels.optional(), height: pixels.optional() }).optional(),
    hz: hertz.optional(),
  }).check(needs("text", "base64", "picture", "hz", "download"), needs("name", "download")),
  action("open", { download: z.string().min(1).optional() }),
  action("dialog", { accept: z.boolean().optional(), value: text.optional() }),
  action("resize", {
    width: pixels,
    height: pixels.optional(),
    print: z.boolean().optional(),
    touch: z.boolean().optional(),
  }),
  action("tab", { name: text, path: z.string().optional() }),
  action("user", {
    name: text,
    path: z.string().optional(),
    locale: z
      .string()
      .regex(/^[a-z]{2,3}(-[A-Za-z\d]{2,4})*$/, "must be like es or pt-BR")
      .optional(),
  }),
  action("microphone", { hz: hertz.optional(), base64: base64.optional() }).check(needs("hz", "base64")),
  action("clock", { advance: z.string("must be a time with its unit, like 90s, 25m or 2d") }),
  action("wait", { ms: milliseconds }),
  action("capture", {
    as: z.string().regex(/^[a-z_]\w*$/i, "must be a word"),
    from: z.enum(["text", "value", "count", "attribute", "style", "box", "url", "json", "clipboard"]).optional(),
    target: target.optional(),
    name: z.string().optional(),
    of: side.optional(),
    at: z.string().optional(),
    matches: pattern.optional(),
  }),
  action("api", {
    method,
    path: z.string(),
    json: z.json().optional(),
    headers: z.record(z.string(), text).optional(),
    service: z.string().optional(),
  }),
  action("mail", { to: text.optional(), subject: text.optional(), link: text.optional() }),
  action("restart", { modelKey: z.boolean().optional() }),
  action("offline", { on: z.boolean().optional() }),
  staging("storage", { local: entries, session: entries, cookies: entries }).check(
    needs("local", "session", "cookies"),
  ),
  staging("intercept", {
    path: z.string().min(1),
    method,
    fail: z.boolean().optional(),
    delay: milliseconds.optional(),
    status: z
      .int()
      .min(200)
      .max(599)
      .refine((code) => code < 300 || code >= 400, "must not be a redirect")
      .optional(),
    json: z.json().optional(),
    text: text.optional(),
  }),
  action("model", { replies: z.array(ModelReply).max(50) }),
]);
export type Action = z.infer<typeof Action>;

export const Expectation = z.discriminatedUnion("expect", [
  expectation("text", { target: target.default("body"), ...comparison }).check(compares),
  expectation("value", { target, ...comparison }).check(compares),
  expectation("count", { target, ...range }).check(measures),
  expectation("present", { target }),
  expectation("absent", { target }),
  expectation("in-viewport", { target, share: z.number().positive().max(1).optional() }),
  expectation("enabled", { target, equals: z.boolean().optional() }),
  expectation("checked", { target, equals: z.boolean().optional() }),
  expectation("focused", { target, equals: z.boolean().optional() }),
  expectation("attribute", { target, name: z.string(), ...comparison }),
  expectation("style", { target, name: z.string(), ...comparison }).check(compares),
  expectation("box", { target, of: side, ...range }).check(measures),
  expectation("url", comparison).check(compares),
  expectation("status", range).check(measures),
  expectation("json", {
    at: z.string().optional(),
    ...comparison,
    equals: z.json().optional(),
    contains: z.json().optional(),
  }).check(compares),
  expectation("sql", { query: z.string(), equals: z.array(z.record(z.string(), z.json())) }),
  expectation("download", { name: z.string().optional(), ...comparison }),
  expectation("mail", {
    to: text.optional(),
    subject: text.optional(),
    count: z.int().positive().optional(),
    ...comparison,
  }),
  expectation("clipboard", comparison).check(compares),
  expectation("dialog", comparison),
  expectation("no-errors", {}),
  expectation("pixel", { target, at: point, color: z.string() }),
  expectation("changed", { target, region: region.optional() }),
  expectation("unchanged", { target, region: region.optional() }),
  expectation("moved", {
    target,
    color: z.string().optional(),
    direction: z.enum(["left", "right", "up", "down"]).optional(),
    atLeast: z.number().positive().optional(),
  }),
  expectation("sound", { hz: hertz.optional(), above: amount.optional(), below: amount.optional() }),
  expectation("tempo", range).check(measures),
  expectation("silence", {}),
]);
export type Expectation = z.infer<typeof Expectation>;

export type Step = Action | Expectation;
export const isAction = (step: Step): step is Action => "do" in step;
export const isExpectation = (step: Step): step is Expectation => "expect" in step;

/** Steps that only serve the action before them. They prove nothing, and do not part it from its expectations. */
export const isAside = (step: Step): boolean =>
  isAction(step) && ["dialog", "wait", "capture", "model"].includes(step.do);

export const KINDS = {
  do: new Map<unknown, z.ZodObject>(Action.options.map((kind) => [kind.shape.do.value, kind])),
  expect: new Map<unknown, z.ZodObject>(Expectation.options.map((kind) => [kind.shape.expect.value, kind])),
};

/** Parses by the kind that the step names, so that an error speaks of that kind alone. */
function parseStep(input: unknown): { step: Step } | { field?: string | undefined; problem: string } {
  const given: Record<string, unknown> = typeof input === "object" ? { ...input } : {};
  if ("do" in given === "expect" in given) return { problem: "must be an object with either `do` or `expect`" };
  const verb = "do" in given ? "do" : "expect";
  const kind = KINDS[verb].get(given[verb]);
  if (!kind) {
    const name = JSON.stringify(given[verb])?.slice(0, 40);
    return { field: verb, problem: `${name} is not one of ${[...KINDS[verb].keys()].join(", ")}` };
  }
  const parsed = kind.safeParse(given);
  if (parsed.success) return { step: parsed.data as Step };
  const fields = Object.keys(kind.shape).slice(1);
  const takes = `${given[verb]} takes ${fields.join(", ")}`;
  const unknown = Object.keys(given).find((field) => field !== verb && !fields.includes(field));
  if (unknown !== undefined) return { field: unknown, problem: `no such field; ${takes}` };
  const [issue] = parsed.error.issues;
  const field = issue?.path[0]?.toString();
  if (field && given[field] === null) return { field, problem: "is empty; in YAML, quote text that starts with #" };
  return { field, problem: field && !(field in given) ? `is missing; ${takes}` : `${issue?.message}` };
}

/** A list of steps. Each error names the step's number and its field. */
export const Steps = z.array(z.unknown(), "must be a list of steps").transform((inputs, context): Step[] =>
  inputs.flatMap((input, index) => {
    const parsed = parseStep(input);
    if ("step" in parsed) return [parsed.step];
    const { field, problem } = parsed;
    const message = `step ${index + 1}${field ? `, \`${field}\`` : ""}: ${problem}`;
    context.addIssue({ code: "custom", path: field ? [index, field] : [index], message });
    return [];
  }),
);

export const Step = z.unknown().transform((input, context): Step => {
  const parsed = parseStep(input);
  if ("step" in parsed) return parsed.step;
  context.addIssue({ code: "custom", path: parsed.field ? [parsed.field] : [], message: parsed.problem });
  return z.NEVER;
});

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}
