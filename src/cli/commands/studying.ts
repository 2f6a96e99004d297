import type { Declare } from "./options.ts";

export function declareStudying(command: Declare): void {
  void command;
}
