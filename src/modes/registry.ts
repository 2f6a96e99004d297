import type { Mode } from "../domain/crew.ts";
import { UsageError } from "../domain/errors.ts";
import { continuous } from "./continuous.ts";
import { solo } from "./solo.ts";

export interface ModeEntry {
  run: Mode;
  /** Whether the app is started and tested, which takes a browser and the stack's toolchain. */
  tests: boolean;
}

const MODES = new Map<string, ModeEntry>([
  ["continuous", { run: continuous, tests: true }],
  ["solo", { run: solo, tests: false }],
]);

export function modeNamed(name: string): ModeEntry {
  const mode = MODES.get(name);
  if (!mode) throw new UsageError(`There is no mode "${name}". Choose one of: ${[...MODES.keys()].join(", ")}.`);
  return mode;
}
