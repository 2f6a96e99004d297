import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isSessionFile } from "../../agent/claude/own-files.ts";
import type { Mask } from "../../domain/util/secrets.ts";
import type { Upstream } from "../../gateway/upstream.ts";

/** The model service, less the app's secrets: an agent can come across one in a file that the app wrote. */
export function masked(upstream: Upstream, mask: Mask): Upstream {
  if (mask.isEmpty) return upstream;
  return {
    ...upstream,
    send: (path, { body, ...rest }) =>
      upstream.send(path, { ...rest, body: [Buffer.from(mask.json(Buffer.concat(body).toString()))] }),
  };
}

/** An agent keeps transcripts of its own in each role's home. Call this only when no agent runs. */
export async function scrubTranscripts(folder: string, mask: Mask): Promise<void> {
  if (mask.isEmpty) return;
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) await scrubTranscripts(path, mask);
    if (!entry.isFile() || !isSessionFile(path)) continue;
    const text = await readFile(path, "utf8");
    if (mask.text(text) !== text) await writeFile(path, mask.text(text));
  }
}
