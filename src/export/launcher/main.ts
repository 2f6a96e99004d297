// The delivered start.mjs. The build bundles it, and refuses it if it needs anything but Node.
export { manifest } from "./manifest.ts";

import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { isIP } from "node:net";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "../../domain/util/errors.ts";
import { DELIVERED_DATA } from "../../workspace/files.ts";
import { configure } from "./configure.ts";
import { manifest } from "./manifest.ts";

export { configure };

async function main(): Promise<void> {
  const { values: flags } = parseArgs({ options: { "no-seed": { type: "boolean" } } });
  const data = resolve(process.env.DATA_DIR || join(import.meta.dirname, DELIVERED_DATA));
  const port = Number(process.env.PORT || 4700);
  if (!Number.isInteger(port) || port < 1 || port > 65_535) {
    throw new Error(`PORT must be a number from 1 to 65535, not "${process.env.PORT}".`);
  }
  // Only a new folder is seeded. The mark stays until that has worked.
  const unseeded = join(data, ".unseeded");
  mkdirSync(data, { recursive: true });
  if (readdirSync(data).length === 0) {
    writeFileSync(unseeded, "");
    writeFileSync(join(data, ".gitignore"), "*\n");
  }
  // Some shells export the machine's name as HOST, which must not open the app to the network.
  const host = ["0.0.0.0", "::"].find((everywhere) => everywhere === process.env.HOST);
  if (!host && isIP(process.env.HOST ?? "") && process.env.HOST !== "127.0.0.1")
    console.error("Only this machine will reach the app. To let others, set HOST to 0.0.0.0.");
  const app = await configure({ data, port, host });
  let leaving: Promise<never> | undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => (leaving ??= app.stop().then(() => process.exit(0))));
  }
  try {
    await app.runEach("install");
    if (existsSync(unseeded) && !flags["no-seed"]) await app.runEach("seed");
    rmSync(unseeded, { force: true });
    // A service with a port of its own changes its URL as it starts.
    const isTaken = !app.url.endsWith(`:${port}`);
    await app.start();
    if (isTaken) console.log(`\nPort ${port} is taken.`);
    console.log(`\nOpen ${app.url}${manifest.path ?? ""} (Ctrl-C stops it)`);
    await app.ended();
    throw new Error("The app has stopped.");
  } finally {
    await (leaving ?? app.stop());
  }
}

const [, script] = process.argv;
if (script && existsSync(script) && realpathSync(script) === import.meta.filename) {
  await main().catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  });
}
