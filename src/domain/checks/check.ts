import { z } from "zod";
import { Effects, Experiment } from "./effects.ts";
import { type Step, Steps } from "./steps.ts";

export const Check = z.strictObject({
  title: z.string("a check needs a title").trim().min(1, "a check needs a title"),
  /** The name of a set-up whose steps run first. */
  use: z.string().optional(),
  steps: Steps.refine((steps) => steps.length > 0, "needs at least one step"),
});
export type Check = z.infer<typeof Check>;

/** Steps that many checks start with, by name. */
export type Setups = Readonly<Record<string, readonly Step[]>>;

export const CheckResult = z.object({
  status: z.enum(["passed", "failed", "vacuous", "flaky"]),
  /** Why it did not pass. */
  problem: z
    .object({
      /**
       * `target`: a step found nothing to act on or read, or more than one thing. `expectation`: the app did something
       * else. `app`: it crashed, hung or did not restart. `blocked`: it needed a write that was not allowed.
       * `check`: the check itself cannot run or proves nothing.
       */
      cause: z.enum(["target", "expectation", "app", "blocked", "check"]),
      /** Counted from 1 within the check's own steps; 0 for its set-up. */
      step: z.int(),
      /** What was expected and what was there, for a person or a model to read. */
      message: z.string(),
      /** Console errors and failed requests up to that point. */
      log: z.array(z.string()).optional(),
      /** The two halves of the message, where an expectation did not hold. */
      expected: z.string().optional(),
      actual: z.string().optional(),
      /** The last of all that the page logged and asked for, whether or not it went wrong. */
      console: z.array(z.string()).optional(),
      network: z.array(z.string()).optional(),
    })
    .optional(),
  /** File names in the folder that replay was given. */
  pictures: z.object({ before: z.string().optional(), after: z.string().optional() }).optional(),
  /** What each proving action did. */
  effects: z.array(Effects).optional(),
  /** The experiments that the proof survived. Absent where none were tried, as in the replays of later rounds. */
  survived: z.array(Experiment).optional(),
});
export type CheckResult = z.infer<typeof CheckResult>;
