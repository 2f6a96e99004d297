import type { z } from "zod";

export interface ToolReply {
  text: string;
  images?: { mimeType: "image/png" | "image/jpeg"; base64: string }[];
  isError?: boolean;
  /** The role's work is in, so its turn ends with no further request, unless another call of that reply failed. */
  endsTurn?: boolean;
}

/** The reply of a tool through which a role hands in the last of its work. */
export const handedIn = (text = "Recorded."): ToolReply => ({ text, endsTurn: true });

/** Something a role can call. The caller parses `input` first, and shows a thrown `Refusal` to the role. */
export interface Tool<Input extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  input: Input;
  /** What the role is shown instead of `input`, where that would be large and a guide explains it. */
  shown?: z.ZodType;
  /** Hears of a call while earlier ones still run, and may begin slow work that changes nothing. It must not throw. */
  prepare?(input: z.output<Input>): void;
  run(input: z.output<Input>): Promise<ToolReply | string>;
}

/** A tool call that the role can correct. Any other error from a tool is a fault of the harness. */
export class Refusal extends Error {}

export function defineTool<Input extends z.ZodType>(tool: Tool<Input>): Tool {
  return tool as Tool;
}
