// What playwright.config.js imports. It is bundled apart from the runtime, since Playwright rewrites all that a config loads.
export { FLAGS, findChromium } from "../../browser/engine/chromium.ts";
