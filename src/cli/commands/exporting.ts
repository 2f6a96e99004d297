import { type Declare, withMachineFlags } from "./options.ts";

export function declareExporting(command: Declare): void {
  withMachineFlags(
    command(
      "export <dir> <checks...>",
      "turn check files or folders into Playwright tests, with no model",
      "export . e2e/checks",
      "export ./shop login.yaml basket.yaml --out shop/browser-tests",
    )
      .option("--out <folder>", "where the tests go (default: among the project's Playwright tests, or else e2e)")
      .option("--path <path>", "where the app's pages begin, such as /admin/"),
  ).action(async (dir, checks, flags) => (await import("../export.ts")).exportTests(dir, checks, flags));
}
