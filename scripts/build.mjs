// Compiles src/ and web/ to dist/, and makes the bin executable.
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { installPackages, root } from "./setup.mjs";

installPackages();
rmSync(join(root, "dist"), { recursive: true, force: true });
// `npm run lint` checks the types; skipping them here keeps `npm start` quick.
const tsc = [join(root, "node_modules/typescript/bin/tsc"), "--noCheck"];
execFileSync(process.execPath, tsc, { cwd: root, stdio: ["ignore", 2, 2] });
chmodSync(join(root, "dist/cli/main.js"), 0o755);
await import("./build-runtime.mjs");
await import("./build-web.mjs");
await import("./schemas.mjs");
