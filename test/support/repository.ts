import { execa } from "execa";

/** Runs a script as the user of a world would, by default in their app's folder. Returns what it printed. */
export async function sh(world, script, cwd = world.dir) {
  const env = { ...world.env, EMAIL: "me@example.com", GIT_AUTHOR_NAME: "Me", GIT_COMMITTER_NAME: "Me" };
  return (await execa("sh", ["-ec", script], { cwd, extendEnv: false, env })).stdout;
}
