import { plainModelName } from "../../../domain/settings/model-names.ts";

/** How the API's rules differ from model to model. */
export interface Traits {
  longestReply: number;
  takesPrefill: boolean;
  takesSampling: boolean;
  takesForcedTool: boolean;
  /** The values of `thinking.type` that it accepts. */
  thinkingTypes: string[];
  thinksUnasked: boolean;
  /** Whether a thinking block is refused once anything before it has changed. */
  bindsThinking: boolean;
}

/** A model of another maker, behind a server of the Messages API. */
const UNKNOWN: Traits = {
  longestReply: Number.POSITIVE_INFINITY,
  takesPrefill: true,
  takesSampling: true,
  takesForcedTool: true,
  thinkingTypes: ["adaptive", "enabled", "disabled"],
  thinksUnasked: false,
  bindsThinking: false,
};

/** Returns nothing for a Claude model that is retired or misspelt. One newer than these rules gets the newest. */
export function traitsOf(model: string): Traits | undefined {
  const name = plainModelName(model);
  if (!name.startsWith("claude")) return UNKNOWN;
  const [, family, major, minor = "0"] = /^claude-([a-z]+)-(\d+)(?:-(\d))?$/.exec(name) ?? [];
  const version = Number(`${major}.${minor}`);
  if (!(version >= 4.5)) return undefined;
  const isLargest = family === "fable" || family === "mythos";
  const isStrict = isLargest ? version >= 5.1 : family !== "haiku" && version >= 5.5;
  const accepted = {
    adaptive: version >= 4.6,
    enabled: version <= 4.6,
    disabled: !isLargest && !isStrict,
    between_tools: name === "claude-sonnet-5-5",
  };
  return {
    longestReply: version >= 4.6 ? 128_000 : 64_000,
    takesPrefill: version < 4.6,
    takesSampling: version < 4.7,
    takesForcedTool: !isStrict,
    thinkingTypes: Object.entries(accepted).flatMap(([type, isAccepted]) => (isAccepted ? [type] : [])),
    thinksUnasked: version >= 5,
    bindsThinking: isStrict,
  };
}
