import { cp } from "node:fs/promises";
import { fileURLToPath } from "node:url";

const STACKS = new URL("../../stacks/", import.meta.url);

/** Puts a stack's small running app in the workspace. A file that is already there stays. */
export async function laySkeleton(stack: string, workspace: string): Promise<void> {
  await cp(fileURLToPath(new URL(`${stack}/skeleton`, STACKS)), workspace, { recursive: true, force: false });
}
