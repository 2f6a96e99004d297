import { finish, type Sandbox } from "../sandbox/sandbox.ts";

const NAME = "Whetstone";
const EMAIL = "whetstone@localhost";
export const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: NAME,
  GIT_AUTHOR_EMAIL: EMAIL,
  GIT_COMMITTER_NAME: NAME,
  GIT_COMMITTER_EMAIL: EMAIL,
};

/**
 * Runs a script of git commands on the workspace's own repository, and returns what it printed. The generator can
 * configure that repository to run anything, so this happens in the sandbox. No result of a run depends on it.
 */
export async function inAppGit(
  sandbox: Sandbox,
  workspace: string,
  home: string,
  script: string,
  readable: string[] = [],
): Promise<string> {
  const start = await sandbox.confine({ home, writable: [workspace], readable });
  // The ceiling keeps git out of any repository that the workspace happens to lie in.
  const confined = start(["/bin/sh", "-c", `export GIT_CEILING_DIRECTORIES="\${PWD%/*}"\n${script}`], {
    cwd: workspace,
    env: GIT_IDENTITY,
  });
  const { code, log } = await finish(confined, 60);
  return code === 0 ? log : "";
}
