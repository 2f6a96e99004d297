// Bedrock writes `eu.anthropic.NAME-v1:0`, alone or at the end of an ARN.
const BEDROCK_ID = /^(?:arn:.*\/)?(?:([a-z-]+)\.)?anthropic\.(.+?)(?:-v\d+(?::\d+)?)?(?:\[1m\])?$/;

/** Anthropic's own name for a model, without a cloud's additions, a date or `[1m]`. */
export function plainModelName(id: string): string {
  return (BEDROCK_ID.exec(id)?.[2] ?? id).replace(/([-@]\d{8}|@default)?(\[1m\])?$/, "");
}

/** Whether a Bedrock id keeps requests within one part of the world. */
export function namesRegion(id: string): boolean {
  const region = BEDROCK_ID.exec(id)?.[1];
  return region !== undefined && region !== "global";
}
