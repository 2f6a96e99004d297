// Bundles web/ into one script and one style sheet, which the dashboard and each report carry inside their page.
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import react from "@vitejs/plugin-react";
import { build } from "vite";
import { root } from "./setup.mjs";

const FONT = "@fontsource-variable/archivo";
const outDir = join(root, "dist/web");

// Under a test runner this is "test", which would bundle React's slow development build.
process.env.NODE_ENV = "production";
await build({
  root: join(root, "web"),
  configFile: false,
  logLevel: "warn",
  plugins: [react()],
  build: {
    outDir,
    emptyOutDir: true,
    // The first with light-dark(). Rewritten for older ones, it would not follow the stone's own colour scheme.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    cssCodeSplit: false,
    modulePreload: false,
    assetsInlineLimit: Number.POSITIVE_INFINITY,
    chunkSizeWarningLimit: 1000,
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      input: join(root, "web/main.tsx"),
      output: { format: "iife", entryFileNames: "app.js", assetFileNames: "app[extname]" },
    },
  },
});
const fontLicense = readFileSync(join(root, "node_modules", FONT, "LICENSE"), "utf8");
appendFileSync(join(outDir, "licenses.md"), `\n## ${FONT}\n\n${fontLicense}`);
