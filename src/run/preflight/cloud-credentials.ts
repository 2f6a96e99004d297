import { existsSync, realpathSync } from "node:fs";
import { UsageError } from "../../domain/util/errors.ts";
import { chosenCloud, credentialFiles } from "../../gateway/cloud/provider.ts";
import { isInside } from "../../sandbox/mounts.ts";

/** The roles read the app's folder, and checkpoints keep what it holds. */
export function requireCredentialsOutside(dir: string, env: NodeJS.ProcessEnv): void {
  const cloud = chosenCloud(env);
  if (!cloud || !existsSync(dir)) return;
  const file = credentialFiles(env, [cloud]).find((each) => isInside(realpathSync(dir), realpathSync(each)));
  if (file)
    throw new UsageError(
      `${file} holds your cloud credentials, and the roles could read it there. Move it out of ${dir}.`,
    );
}
