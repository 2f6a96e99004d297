import { z } from "zod";
import { Thresholds } from "../qa/rubric.ts";
import { BoundsSettings } from "./bounds.ts";
import { HOST_ADVICE, parseHost } from "./hosts.ts";
import { Price } from "./prices.ts";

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
const Parts = z.strictObject({
  planner: on,
  evaluator: on,
  contracts: on,
  resets: on,
  designGuide: on,
  examples: on,
  deepen: on,
});

export const ITERATIONS = { least: 5, most: 15 };

/** Editors show these descriptions. docs/settings.md says more. */
export const Settings = z.strictObject({
  mode: z
    .string()
    .default("continuous")
    .meta({ examples: ["continuous", "sprints", "features", "parallel", "solo"] }),
  budget: z.number().positive().default(50).describe("The cap on spend, in dollars"),
  rounds: z.int().positive().default(8).describe("The most rounds in a run, a sprint or a feature"),
  builders: z.int().positive().max(8).optional().describe("How many build at once in parallel mode. By default, 3"),
  iterations: z
    .int()
    .min(ITERATIONS.least)
    .max(ITERATIONS.most)
    .default(8)
    .describe("The number of iterations in a design run"),
  parts: Parts.prefault({}).describe("Switches parts of the harness off"),
  // Past this a timer overflows and fires at once.
  stallTimeout: z
    .number()
    .positive()
    .max(2_000_000)
    .optional()
    .describe("Seconds of silence before a reply is cut and retried"),
  outputLimit: z
    .int()
    .min(64)
    .optional()
    .describe("The most tokens in one reply, for a server that allows fewer than the SDK asks for"),
  model: model.default("claude-opus-5-6").describe("The model for every role"),
  effort: effort.optional(),
  fallbackModel: model.optional().describe("Used while the model is overloaded, and after it has refused a request"),
  roles: z.partialRecord(Role, RoleSettings).default({}).describe("Settings for one role alone"),
  thresholds: Thresholds.prefault({}).describe("The least score, from 1 to 10, on each dimension"),
  prices: z.record(z.string(), Price).default({}).describe("By model, in dollars for a million tokens"),
  prompts: z.string().optional().describe("A folder of prompt overrides"),
  stack: z
    .string()
    .trim()
    .min(1)
    .default("react-fastapi")
    .describe("A built-in stack, or the folder or name of your own"),
  appEnv: z.string().optional().describe("A file of the app's settings and secrets, as NAME=value lines"),
  allowServices: z
    .array(z.string().trim().min(1))
    .optional()
    .describe("Names in appEnv whose database, queue or mail server is safe for tests to write to"),
  login: z.string().optional().describe("Playwright's storage state, or a check that signs in"),
  assets: z.string().optional().describe("A folder of brand files for the roles"),
  browser: z.string().optional().describe("The Chromium or Chrome to use"),
  instances: z.int().positive().max(32).optional().describe("Copies of the app on which checks replay at once"),
  allowOrigins: z
    .array(z.url({ protocol: /^https?$/ }))
    .default([])
    .describe("Origins besides the app's that the browser may visit"),
  allowHosts: z
    .array(z.string().refine((text) => parseHost(text) !== undefined, HOST_ADVICE))
    .default([])
    .describe("Hosts besides the package registries that the agents and the app may reach, each as HOST or HOST:PORT"),
  restrictPage: z
    .boolean()
    .optional()
    .describe("Holds the app's page to the sandbox's hosts and well-known font hosts. By default, only in a build"),
  sweepSeconds: z
    .number()
    .nonnegative()
    .default(120)
    .describe("The longest that a sweep may take. 0 leaves it out of runs"),
  sandbox: z.boolean().default(true).describe("Turn this off only on a machine that is already disposable"),
  bounds: BoundsSettings.prefault({}).describe("What a role's commands, and each command of the app, may use"),
  reviewPlan: z.boolean().default(false).describe("Pause after the spec, so that you can edit it"),
  onEnd: z.string().trim().min(1).optional().describe("A shell command, run when a run ends or pauses"),
});
export type Settings = z.infer<typeof Settings>;

/** Switching the part off outranks a role's own choice of resets. */
export function dropResetsIfOff(settings: Settings): Settings {
  if (!settings.parts.resets) for (const own of Object.values(settings.roles)) delete own.context;
  return settings;
}
