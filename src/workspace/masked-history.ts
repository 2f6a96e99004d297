import { mkdir, mkdtemp, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Mask } from "../domain/util/secrets.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { GIT_IDENTITY, inAppGit } from "./app-git.ts";
import { remove } from "./files.ts";

/** A text in Node holds little more. */
const LARGEST_BYTES = 500_000_000;
// What the user committed, built on or pushed is theirs, and keeps its ids.
const EXPORT = `theirs=$(git log --all --format='%H %ce' | grep -vF ' ${GIT_IDENTITY.GIT_COMMITTER_EMAIL}' | cut -d' ' -f1)
git fast-export --reference-excluded-parents --signed-tags=strip --tag-of-filtered-object=drop --reencode=no \\
  --branches --tags --not --remotes $theirs > "$HOME/history" && echo done`;
const IMPORT = 'git fast-import --force --quiet < "$HOME/masked" && git reset -q && echo done';

/**
 * Masks the secrets in the commits that a run made in the app's own repository, which the user may well push. A role
 * can commit a file that the app wrote without ever seeing the secret in it. The files themselves stay as they are.
 */
export async function maskHistory(sandbox: Sandbox, workspace: string, scratch: string, mask: Mask): Promise<void> {
  if (mask.isEmpty) return;
  await mkdir(scratch, { recursive: true });
  const home = await mkdtemp(join(scratch, "history-"));
  try {
    if (!(await inAppGit(sandbox, workspace, home, EXPORT))) return;
    if ((await stat(join(home, "history"))).size > LARGEST_BYTES) return;
    const history = await readFile(join(home, "history"), "latin1");
    const masked = withMaskedData(history, mask);
    if (masked === history) return;
    await writeFile(join(home, "masked"), masked, "latin1");
    await inAppGit(sandbox, workspace, home, IMPORT);
  } finally {
    await remove(home);
  }
}

/** In git's export, each file and each message follows a line that gives its length in bytes. */
function withMaskedData(history: string, mask: Mask): string {
  const header = /\ndata (\d+)\n/g;
  let [masked, done] = ["", 0];
  for (let match = header.exec(history); match; match = header.exec(history)) {
    const end = header.lastIndex + Number(match[1]);
    const data = mask.text(history.slice(header.lastIndex, end));
    masked += `${history.slice(done, match.index)}\ndata ${data.length}\n${data}`;
    done = end;
    header.lastIndex = end;
  }
  return masked + history.slice(done);
}
