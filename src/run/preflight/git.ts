import { delimiter } from "node:path";
import which from "which";
import { UsageError } from "../../domain/util/errors.ts";
import { searchPath } from "../../sandbox/environment.ts";
import type { Invocation } from "../store/store.ts";
import { installCommand } from "./install-command.ts";

export async function requireGit({ env }: Invocation): Promise<string> {
  const git = await which("git", { path: searchPath(env).join(delimiter) || "/nowhere", nothrow: true });
  if (!git) throw new UsageError(`git is not on PATH. Install it: ${installCommand("git", "git")}`);
  return git;
}
