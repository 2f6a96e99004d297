import type { BuiltInTool } from "../backend.ts";

export const SERVER_NAME = "whetstone";

export const SDK_TOOLS: Record<BuiltInTool, string> = {
  shell: "Bash",
  read: "Read",
  write: "Write",
  edit: "Edit",
  list: "Glob",
  search: "Grep",
};

const PREFIX = `mcp__${SERVER_NAME}__`;

/** The name under which the model is shown one of the harness's tools. */
export const sdkNameOf = (tool: string): string => PREFIX + tool;

export const plainNameOf = (sdkName: string): string => sdkName.replace(PREFIX, "");
