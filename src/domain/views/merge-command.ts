import { quote } from "shell-quote";
import type { DeliveredBranch } from "../qa/repository.ts";

/**
 * What takes a delivered change, when it is run at the repository's root. Git refuses to merge or cherry-pick over
 * uncommitted work, so there the change is applied to the files, and the user commits it with the rest.
 */
export function mergeCommand({ branch, isOnUncommitted, clashes = [] }: DeliveredBranch): string {
  if (!isOnUncommitted) return `git merge ${branch}`;
  const excluded = clashes.map((file) => ` --exclude ${quote([file.replace(/[\\*?[]/g, "\\$&")])}`).join("");
  return `git diff-tree -p --binary ${branch} | git apply --whitespace=nowarn${excluded}`;
}
