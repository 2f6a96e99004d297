import { readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isSessionFile } from "../../agent/claude/own-files.ts";
import type { Mask } from "../../domain/util/secrets.ts";
import type { Upstream } from "../../gateway/upstream.ts";

/** The model service, less the app's secrets: an agent can come across one in a file that the app wrote. */
export function masked(upstream: Upstream, mask: Mask): Upstream {
  // A sign-in can add the first secret at any time.
  return { ...upstream, send: (path, { body, ...rest }) => upstream.send(path, { ...rest, body: mask.json(body) }) };
}

/** An agent keeps transcripts of its own in each role's home. Call this only when no agent runs. */
export async function scrubTranscripts(folder: string, mask: Mask): Promise<void> {
  if (mask.isEmpty) return;
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) await scrubTranscripts(path, mask);
    if (!entry.isFile() || !isSessionFile(path)) continue;
    const text = await readFile(path, "utf8");
    if (mask.text(text) === text) continue;
    const lines = entry.name.endsWith(".jsonl") ? text.split("\n").map((line) => maskedLine(line, mask)) : undefined;
    // A resume reads this file, so it must never be found half written.
    await rm(`${path}.new`, { force: true });
    await writeFile(`${path}.new`, lines?.join("\n") ?? mask.text(text), { flag: "wx" });
    await rename(`${path}.new`, path);
  }
}

/** A resume sends these lines to the model, so each must stay JSON and keep its signed thinking. */
function maskedLine(line: string, mask: Mask): string {
  try {
    return mask.json(line);
  } catch {
    return mask.text(line);
  }
}
