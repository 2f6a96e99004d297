import { z } from "zod";
import { Price } from "./prices.ts";
import { Thresholds } from "./rubric.ts";

export const Role = z.enum(["planner", "generator", "evaluator"]);
export type Role = z.infer<typeof Role>;

const model = z.string().trim().min(1);
const effort = z.enum(["low", "medium", "high", "xhigh", "max"]);
const RoleSettings = z.strictObject({
  model: model.optional(),
  effort: effort.optional(),
  fallbackModel: model.optional(),
  /** What happens as the context fills. It is compacted unless this says otherwise. */
  context: z.enum(["compact", "reset"]).optional(),
  /** The size in tokens at which it happens. */
  contextLimit: z.int().min(10_000).optional(),
});

const on = z.boolean().default(true);

/** Each part stands for something that a model could not do alone. Switch one off to learn whether that still holds. */
const Parts = z.strictObject({ planner: on, evaluator: on, contracts: on, resets: on, designGuide: on, examples: on });

export const ITERATIONS = { least: 5, most: 15 };

/** docs/settings.md explains each of these. */
export const Settings = z.strictObject({
  mode: z.string().default("continuous"),
  budget: z.number().positive().default(50),
  rounds: z.int().positive().default(5),
  iterations: z.int().min(ITERATIONS.least).max(ITERATIONS.most).default(8),
  parts: Parts.prefault({}),
  // Past this a timer overflows and fires at once.
  stallTimeout: z.number().positive().max(2_000_000).optional(),
  model: model.default("claude-opus-5-6"),
  effort: effort.optional(),
  fallbackModel: model.optional(),
  roles: z.partialRecord(Role, RoleSettings).default({}),
  thresholds: Thresholds.prefault({}),
  prices: z.record(z.string(), Price).default({}),
  prompts: z.string().optional(),
  stack: z.string().trim().min(1).default("react-fastapi"),
  appEnv: z.string().optional(),
  login: z.string().optional(),
  assets: z.string().optional(),
  browser: z.string().optional(),
  instances: z.int().positive().max(32).optional(),
  allowOrigins: z.array(z.url({ protocol: /^https?$/ })).default([]),
  sweepSeconds: z.number().nonnegative().default(120),
  sandbox: z.boolean().default(true),
  reviewPlan: z.boolean().default(false),
  onEnd: z.string().trim().min(1).optional(),
});
export type Settings = z.infer<typeof Settings>;
