import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Jail } from "./access.ts";
import { temporaryOnDisk } from "./bounds/temporary.ts";
import type { View } from "./mounts.ts";
import { seatbeltNetworkRules } from "./network/seatbelt-rules.ts";
import { withLifeline } from "./process.ts";
import { accessRules, baseProfile } from "./seatbelt-profile.ts";

/** macOS: the system's own sandbox. It has no namespaces, so each process gets a temporary folder in place of /tmp. */
export function seatbelt(view: View, secret: string[], path: string | undefined): Jail {
  return async (access) => {
    const [base, network] = await Promise.all([baseProfile(), seatbeltNetworkRules(access.network, path)]);
    return ({ argv, cwd, env }) => {
      // Not under the home, because the path of a Unix socket holds only 104 bytes.
      const folder = mkdtempSync("/tmp/whetstone-");
      const profile = [base, ...network, ...accessRules(view, secret, access, folder)].join("\n");
      // The Agent SDK and zsh each ignore TMPDIR.
      const temporary = { TMPDIR: folder, CLAUDE_CODE_TMPDIR: folder, TMPPREFIX: join(folder, "zsh") };
      const command = { argv: ["/usr/bin/sandbox-exec", "-p", profile, ...argv], cwd, env: { ...env, ...temporary } };
      return {
        ...command,
        // Outside the sandbox, since pgrep cannot run inside.
        argv: withLifeline(command),
        temporary: temporaryOnDisk(folder),
        cleanUp: () => void rm(folder, { recursive: true, force: true }).catch(() => {}),
      };
    };
  };
}
