import { z } from "zod";

const target = z.string().min(1);
const text = z.union([z.string(), z.number()]).transform(String);

const action = <Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.strictObject({ do: z.literal(name), ...shape, proves: z.boolean().optional() });

const expectation = <Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.strictObject({ expect: z.literal(name), ...shape });

export const Action = z.discriminatedUnion("do", [
  action("goto", { path: z.string() }),
  action("reload", {}),
  action("click", { target }),
  action("fill", { target, value: text }),
  action("select", { target, value: text }),
  action("tick", { target, checked: z.boolean().optional() }),
  action("press", { target: target.optional(), key: text }),
  action("api", {
    method: z.string().optional(),
    path: z.string(),
    json: z.json().optional(),
    service: z.string().optional(),
  }),
  action("restart", {}),
]);
export type Action = z.infer<typeof Action>;

export const Expectation = z.discriminatedUnion("expect", [
  expectation("text", { target, equals: text.optional(), contains: text.optional() }),
  expectation("value", { target, equals: text }),
  expectation("count", { target, equals: z.int().nonnegative() }),
  expectation("present", { target }),
  expectation("absent", { target }),
  expectation("status", { equals: z.int() }),
  expectation("json", { at: z.string().optional(), equals: z.json() }),
  expectation("sql", { query: z.string(), equals: z.array(z.record(z.string(), z.json())) }),
]);
export type Expectation = z.infer<typeof Expectation>;

export const Step = z.union([Action, Expectation]);
export type Step = z.infer<typeof Step>;

export const isAction = (step: Step): step is Action => "do" in step;
export const isExpectation = (step: Step): step is Expectation => "expect" in step;
