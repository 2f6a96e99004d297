import type { Settings } from "../domain/settings/settings.ts";
import type { Target } from "../domain/settings/target.ts";
import type { RunState } from "../run/store/state.ts";
import { formatOf, saveReport } from "./files.ts";
import { htmlReport } from "./html/html.ts";
import { redactorFor } from "./redact.ts";
import type { Digest } from "./summary/digest.ts";
import { digestPage } from "./summary/html.ts";
import { junitReport } from "./summary/junit.ts";
import { markdownReport } from "./summary/markdown.ts";
import { runDigest } from "./summary/run-digest.ts";

const WRITERS = { html: digestPage, md: markdownReport, xml: junitReport };
const OWN_WORDS = new Set(["outcome", "tone", "result", "path"]);

/** Writes a run's report in the format that the file's extension names, and makes its folder if need be. */
export async function writeReport(state: RunState, file: string, env = process.env): Promise<void> {
  if (formatOf(file) === "html") await saveReport(file, await htmlReport(state, env));
  else
    await writeDigest(runDigest(state), file, {
      settings: state.history.settings,
      env,
      target: state.history.start.target,
    });
}

/** Secrets go first, since an escaped or shortened one would no longer be found. */
export async function writeDigest(
  digest: Digest,
  file: string,
  { settings, env, target }: { settings: Settings; env: NodeJS.ProcessEnv; target?: Target },
): Promise<void> {
  const redact = await redactorFor(settings, env, target);
  const withMasking: Digest = JSON.parse(JSON.stringify(digest), (key, value: unknown) =>
    typeof value === "string" && !OWN_WORDS.has(key) ? redact(value) : value,
  );
  await saveReport(file, await WRITERS[formatOf(file)](withMasking));
}
