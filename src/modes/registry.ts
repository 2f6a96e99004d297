import type { Mode } from "../domain/ports/crew.ts";
import { UsageError } from "../domain/util/errors.ts";
import { continuous } from "./continuous.ts";
import { markCriteria, writeCriteria } from "./criteria.ts";
import { design } from "./design.ts";
import { features } from "./features.ts";
import { parallel } from "./parallel.ts";
import { qa } from "./qa.ts";
import { solo } from "./solo.ts";
import { sprints } from "./sprints.ts";
import { tune } from "./tune.ts";

export interface ModeEntry {
  run: Mode;
  /** The command that starts it. */
  command: "build" | "design" | "qa" | "calibrate" | "study";
  /** What it needs of the machine, besides git and the sandbox. */
  needs: { browser: boolean; toolchain: boolean };
}

export const EVERYTHING = { browser: true, toolchain: true };
const NOTHING = { browser: false, toolchain: false };

const MODES = new Map<string, ModeEntry>([
  ["continuous", { run: continuous, command: "build", needs: EVERYTHING }],
  ["sprints", { run: sprints, command: "build", needs: EVERYTHING }],
  ["features", { run: features, command: "build", needs: EVERYTHING }],
  ["parallel", { run: parallel, command: "build", needs: EVERYTHING }],
  ["design", { run: design, command: "design", needs: { browser: true, toolchain: false } }],
  ["solo", { run: solo, command: "build", needs: NOTHING }],
  ["qa", { run: qa, command: "qa", needs: { browser: true, toolchain: false } }],
  ["tune", { run: tune, command: "calibrate", needs: NOTHING }],
  ["write-criteria", { run: writeCriteria, command: "study", needs: NOTHING }],
  ["mark-criteria", { run: markCriteria, command: "study", needs: NOTHING }],
]);

export const modesOf = (command: ModeEntry["command"]): string[] =>
  [...MODES].flatMap(([name, mode]) => (mode.command === command ? name : []));

/** With `command`, only a mode of that command will do. */
export function modeNamed(name: string, command?: ModeEntry["command"]): ModeEntry {
  const offered = command ? modesOf(command) : [...MODES.keys()];
  const mode = offered.includes(name) && MODES.get(name);
  if (!mode) throw new UsageError(`There is no mode "${name}". Choose one of: ${offered.join(", ")}.`);
  return mode;
}
