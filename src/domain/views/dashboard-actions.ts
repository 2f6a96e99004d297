import { z } from "zod";
import { Mark } from "../qa/mark.ts";
import { EditedSpec } from "../spec/spec.ts";
import type { Walkthrough } from "./types.ts";

const round = z.int().positive();
const budget = z.number().positive();
const build = { brief: z.string(), budget, reviewPlan: z.boolean() };

/** All that a page can say about a new build. No other setting can be reached from there. */
export const NewBuild = z.strictObject({ ...build, dir: z.string().max(4096), stack: z.string(), mode: z.string() });
export type NewBuild = z.infer<typeof NewBuild>;

/** What the form for a new build offers. The first stack and mode are the user's defaults. */
export interface BuildChoices {
  stacks: string[];
  modes: string[];
  budget: number;
  /** Where a relative folder lies. */
  cwd: string;
}

/** What the dashboard can ask of a run. */
export const RunAction = z.discriminatedUnion("do", [
  z.strictObject({ do: z.literal("steer"), note: z.string() }),
  z.strictObject({ do: z.literal("waive"), criterion: z.string(), reason: z.string() }),
  z.strictObject({ do: z.literal("unwaive"), criterion: z.string() }),
  z.strictObject({ do: z.literal("mark"), mark: Mark }),
  z.strictObject({ do: z.literal("unmark"), subject: z.string() }),
  z.strictObject({ do: z.literal("stop") }),
  z.strictObject({
    do: z.literal("resume"),
    budget: budget.optional(),
    rounds: round.optional(),
    until: z.string().max(100).optional(),
  }),
  z.strictObject({ do: z.literal("save-plan"), spec: EditedSpec, stamp: z.string() }),
  z.strictObject({ do: z.literal("follow-up"), ...build }),
  /** A round, or the checkpoint of something that was set aside. */
  z.strictObject({ do: z.literal("restore"), round: z.union([round, z.hex().length(40)]) }),
  z.strictObject({ do: z.enum(["open", "restart", "close"]), round }),
  /** With no round, the check as it stands in the workspace. */
  z.strictObject({ do: z.literal("walk"), check: z.string(), round: round.optional() }),
]);
export type RunAction = z.infer<typeof RunAction>;
export type ActionOf<Name extends RunAction["do"]> = Extract<RunAction, { do: Name }>;

export interface ActionResult {
  /** The run that was started. */
  run?: string;
  /** Of the spec's file, once it is saved. */
  stamp?: string;
  walkthrough?: Walkthrough;
}

/** The apps that are open, by round. One that is still starting has no address. */
export type OpenApps = Record<number, { url?: string }>;
