import { join } from "node:path";
import type { Copies } from "../../app/clean-copies.ts";
import type { TestData } from "../../app/project-tests.ts";
import { readManifest } from "../../app/services.ts";
import { kindOf } from "../../workspace/files.ts";
import { launcherScript } from "../../workspace/launcher.ts";

/** The copy is installed already, so the launcher only starts it. */
const TRY_LAUNCHER = `const { configure } = await import("./.whetstone-start.mjs");
const app = await configure({ data: process.env.DATA_DIR });
try {
  await app.start();
  const { status } = await fetch(app.url, { redirect: "manual", signal: AbortSignal.timeout(90_000) });
  if (status >= 500) throw new Error("Its front page answered " + status + ".");
  await new Promise((resolve) => setTimeout(resolve, 300));
  await fetch(app.url, { redirect: "manual" }).catch(() => Promise.reject(new Error("It answered, and then stopped.")));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
await app.stop();
process.exit();`;

const FAILURES: Record<TestData, string> = {
  seeded:
    "It starts for QA, but not under `node start.mjs`, where the owner has no SMTP_* and no ANTHROPIC_* variables.",
  none: "It starts only after its seed, and a deployed app is never seeded.",
};

/**
 * Why the launcher that the owner gets cannot start a checkpoint. An app with a Dockerfile must also start on no data,
 * as its image does. What the version before it could not do either is not asked of it.
 */
export async function whyNoOwnStart(copies: Copies, checkpoint: string, base?: string): Promise<string | undefined> {
  for (const data of ["seeded", "none"] as const) {
    const log = await failureOf(copies, checkpoint, data);
    if (log === undefined || (base && (await failureOf(copies, base, data)) !== undefined)) continue;
    return `${FAILURES[data]}\n${log}`;
  }
  return undefined;
}

async function failureOf(copies: Copies, checkpoint: string, data: TestData): Promise<string | undefined> {
  const code = await copies.codeOf(checkpoint);
  const manifest = await readManifest(code);
  const hasSeed = Object.values(manifest.services).some(({ seed }) => seed);
  if (data === "none" && !(hasSeed && kindOf(join(code, "Dockerfile")) === "file")) return undefined;
  const command = `cat > .whetstone-start.mjs <<'END_OF_LAUNCHER'\n${await launcherScript(manifest)}\nEND_OF_LAUNCHER
unset CI TEST_REPORTS; APP_DATABASE_URL=$DATABASE_URL node --input-type=module -e '${TRY_LAUNCHER}'`;
  const { failed, log } = await copies.runTests(checkpoint, [command], data);
  return failed.length > 0 ? log.replace(`$ ${command}\n`, "").trim() : undefined;
}
