import { existsSync } from "node:fs";
import { chromium, defineConfig } from "@playwright/test";
import { FLAGS, findChromium } from "./support/browser/chromium.js";

const executablePath = existsSync(chromium.executablePath()) ? chromium.executablePath() : await findChromium();

export default defineConfig({
  testDir: "tests",
  testMatch: /\.(spec|test|e2e)\.[cm]?[jt]sx?$/,
  globalSetup: "./support/scratch.js",
  fullyParallel: true,
  // Each worker installs a copy of the app. At BASE_URL there is one app, and its data is shared.
  workers: process.env.BASE_URL ? 1 : 2,
  // A step gives up by itself after a few seconds, with a better message than a timeout's.
  timeout: 300_000,
  reporter: "list",
  use: { launchOptions: { executablePath, args: FLAGS } },
  // Some of these functions run in the page from their source text, so they must stay as written.
  build: { external: ["**/support/**"] },
});
