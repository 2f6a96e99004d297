import { openAnthropicApi } from "./anthropic/api.ts";
import { bedrock } from "./cloud/bedrock.ts";
import { openCloudUpstream } from "./cloud/cloud-upstream.ts";
import { chosenCloud } from "./cloud/provider.ts";
import { vertex } from "./cloud/vertex.ts";
import type { Upstream } from "./model-service.ts";

export type { Upstream };

/** The service that the environment names. It throws a `UsageError` for what is missing, and sends nothing yet. */
export function openUpstream(env: NodeJS.ProcessEnv): Upstream {
  const cloud = chosenCloud(env);
  return cloud ? openCloudUpstream({ bedrock, vertex }[cloud](env), env) : openAnthropicApi(env);
}
