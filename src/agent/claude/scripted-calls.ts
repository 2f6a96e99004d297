// Calls as a model must spell them for the SDK, for the scripted models of the demos and of `doctor`.
import { SDK_TOOLS, sdkNameOf } from "./tool-names.ts";

type Calls = {
  calls: { name: string; input: unknown }[];
};

/** A call to any of the SDK's tools, by its own name. */
export const sdkCall = (name: string, input: unknown): Calls => ({ calls: [{ name, input }] });

/** A call to one of the harness's tools. */
export const call = (tool: string, input: unknown = {}): Calls => sdkCall(sdkNameOf(tool), input);

export const shellCall = (command: string, description: string): Calls =>
  sdkCall(SDK_TOOLS.shell, { command, description });

export const readCall = (path: string): Calls => sdkCall(SDK_TOOLS.read, { file_path: path });

export const writeCall = (path: string, content: string): Calls =>
  sdkCall(SDK_TOOLS.write, { file_path: path, content });

export const editCall = (path: string, from: string, to: string): Calls =>
  sdkCall(SDK_TOOLS.edit, { file_path: path, old_string: from, new_string: to });
