// `npm start` runs the demo, and `npm start -- ARGS` any command, after installing what is missing.
import { join } from "node:path";
import { keptFlag } from "./kept-flag.mjs";
import { onPath, root, setUp } from "./setup.mjs";

await setUp();
// npm moves to the package's folder, and the user's paths are meant from where they typed.
process.chdir(process.env.INIT_CWD ?? process.cwd());
const args = process.argv.length > 2 ? process.argv.slice(2) : ["demo"];

// `npm start study FILE --dry-run` would otherwise spend real money.
const { program } = await import("../dist/cli/program.js");
const command = program().commands.find((each) => each.name() === args[0]);
const kept = keptFlag(command?.options.map(({ long }) => long) ?? [], process.env);
if (kept) {
  console.error(`npm kept ${kept} for itself. Put -- before the command: npm start -- ${args[0]} ...`);
  process.exit(2);
}

if (!onPath("whetstone")) console.error("In this clone, type `npm start --` where you read `whetstone`.");
process.argv = [process.execPath, join(root, "dist/cli/main.js"), ...args];
await import("../dist/cli/main.js");
