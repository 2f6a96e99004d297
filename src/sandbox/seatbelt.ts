import { quote } from "shell-quote";
import type { Jail } from "./access.ts";
import type { View } from "./mounts.ts";

const USER_DATA = ["/Users", "/Volumes", "/private/var/root", "/private/var/folders", "/private/tmp"];

/** macOS: the system's own sandbox, through a profile that sandbox-runtime writes. */
export function seatbelt(view: View, secret: string[]): Jail {
  return async ({ home, writable = [], readable = [], hidden = [] }) => {
    const { SandboxManager } = await import("@anthropic-ai/sandbox-runtime");
    const allowWrite = [home, ...writable];
    const data = hidden.map(({ path }) => path);
    const filesystem = {
      denyRead: [...USER_DATA, ...secret, ...view.hidden, ...data],
      allowRead: [...view.readable, ...readable, ...allowWrite],
      allowWrite,
      denyWrite: data,
      allowGitConfig: true,
    };
    // Leaving `allowedDomains` out leaves the network open. File watchers need FSEvents.
    const network = { allowMachLookup: ["com.apple.FSEvents"] } as never;
    SandboxManager.updateConfig({ filesystem, network });
    // The profile is made before the command is known, so the command travels in a variable.
    const wrapped = await SandboxManager.wrapWithSandbox('eval "exec $WHETSTONE_COMMAND"', "/bin/sh", { filesystem });
    return ({ argv, cwd, env }) => ({
      argv: ["/bin/sh", "-c", wrapped],
      cwd,
      env: { ...env, TMPDIR: home, GIT_TEMPLATE_DIR: "", WHETSTONE_COMMAND: quote(argv) },
    });
  };
}
