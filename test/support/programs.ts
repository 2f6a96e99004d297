import { delimiter, join } from "node:path";
import which from "which";

const INSTALLED_BY_SETUP = join(import.meta.dirname, "../../.tools/bin");

/** The path of a program that the slow suite's set-up provides, such as `temporal` or `actionlint`. */
export function testProgram(name) {
  const found = which.sync(name, { path: [process.env.PATH, INSTALLED_BY_SETUP].join(delimiter), nothrow: true });
  if (!found) throw new Error(`${name} is not installed. \`node scripts/setup.mjs --for-slow-tests\` installs it.`);
  return found;
}
