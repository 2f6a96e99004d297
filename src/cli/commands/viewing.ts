import type { Declare } from "./options.ts";

export function declareViewing(command: Declare): void {
  void command;
}
