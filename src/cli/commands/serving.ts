import type { Declare } from "./options.ts";

export function declareServing(command: Declare): void {
  void command;
}
