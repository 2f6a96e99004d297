import type { Declare } from "./options.ts";

export function declareCalibrating(command: Declare): void {
  void command;
}
