// What the build bundles as the exported tests' support/runtime.js.
export { plus } from "./driver.ts";
export { testFor } from "./fixtures.ts";
export { expectOver } from "./subjects.ts";
