// The files that the SDK writes of its own accord.

/** Its folder in an agent's home. */
export const CONFIG_FOLDER = ".claude";

/** Whether a file in a home is the SDK's copy of a conversation, or of a tool's long output. */
export const isSessionFile = (path: string): boolean =>
  path.includes(`/${CONFIG_FOLDER}/`) && /\.(jsonl|txt)$/.test(path);

/** Its tools fill a file of this name, and then rename it over the real one. */
export const isHalfWritten = (path: string): boolean => /\.tmp\.\d+\.[0-9a-f]{12}$/.test(path);

/** Whether a piece of a tool's result only says where the SDK keeps its copy of a picture. */
export const isPictureNote = (text: string): boolean => /^\[Image: source: .*\]$/.test(text);
