// `npm start` runs the demo, and `npm start -- ARGS` any command, after installing what is missing.
import { join } from "node:path";
import { root, setUp } from "./setup.mjs";

await setUp();
// npm moves to the package's folder, and the user's paths are meant from where they typed.
process.chdir(process.env.INIT_CWD ?? process.cwd());
const args = process.argv.slice(2);
process.argv = [process.execPath, join(root, "dist/cli/main.js"), ...(args.length > 0 ? args : ["demo"])];
await import("../dist/cli/main.js");
