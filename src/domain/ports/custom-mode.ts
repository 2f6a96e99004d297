import type { z } from "zod";
import type { Settings } from "../settings/settings.ts";
import type { Ending } from "../state/outcome.ts";
import type { Crew, Job } from "./crew.ts";

export type Json = z.core.util.JSONType;

export interface CustomJob extends Job {
  /** Does work of your own once, and returns what it returned then on every resume. */
  step<Result extends Json>(key: string, work: () => Result | Promise<Result>): Promise<Result>;
  /** Aborts when the run must pause. */
  signal: AbortSignal;
}

/** A loop that a user of the library wrote. The journal keeps its name, and the user's program keeps its code. */
export interface CustomMode {
  name: string;
  run(crew: Crew, job: CustomJob): Promise<Ending>;
}

/** Keeps a user's names apart from those of the built-in modes, present and future. */
const PREFIX = "own:";

export const settingFor = ({ name }: CustomMode): string => `${PREFIX}${name}`;

/** The name of the user's own mode, where a run has one. */
export function customModeName({ mode }: Pick<Settings, "mode">): string | undefined {
  return mode.startsWith(PREFIX) ? mode.slice(PREFIX.length) : undefined;
}

/** Only the program that holds the mode's code can go on with its run. */
export const resumeInProgram = (run: string, name: string): string =>
  `resume("${run}", { mode }) in the program that defines the mode "${name}"`;
