import type { Rejection } from "../../domain/ports/model-failure.ts";
import { namesRegion } from "../../domain/settings/model-names.ts";
import { baseUrl, credential } from "../connection.ts";
import { awsCredentials } from "./aws-credentials.ts";
import { type CloudAccess, signingIn } from "./cloud-upstream.ts";
import { withPings } from "./pings.ts";
import { requirePackages, requireRegion, variable } from "./provider.ts";

export function bedrock(env: NodeJS.ProcessEnv): CloudAccess {
  requirePackages("Bedrock", ["@anthropic-ai/bedrock-sdk", "@aws-sdk/credential-providers"]);
  const named = variable(env, "AWS_REGION") ?? variable(env, "AWS_DEFAULT_REGION");
  const awsRegion = requireRegion(named, "AWS_REGION", "us-east-1");
  const baseURL =
    baseUrl(env, "ANTHROPIC_BEDROCK_BASE_URL")?.href ?? `https://bedrock-runtime.${awsRegion}.amazonaws.com`;
  const apiKey = credential(env, "AWS_BEARER_TOKEN_BEDROCK") || null;
  const credentials = apiKey ? undefined : signingIn("AWS", awsCredentials(env, awsRegion));

  // Those who choose a region in the US or the EU expect their data to stay there.
  const geography = /^(us-gov|us|eu)-/.exec(awsRegion)?.[1] ?? "global";
  const idOf = (model: string): string =>
    model.startsWith("claude-") ? `${geography}.anthropic.${model}${/-\d{8}$/.test(model) ? "-v1:0" : ""}` : model;

  return {
    idOf,
    oldVersion: "bedrock-2023-05-31",
    isRegional: (model) => namesRegion(idOf(model)),
    adviceOn,
    adaptStream: withPings,
    async connect(options) {
      const { AnthropicBedrock } = await import("@anthropic-ai/bedrock-sdk");
      const providerChainResolver = credentials && (async () => credentials);
      return new AnthropicBedrock({ ...options, awsRegion, baseURL, apiKey, providerChainResolver });
    },
  };
}

function adviceOn({ status, message }: Rejection): string | undefined {
  if (status === 401 || status === 403)
    return "Renew your AWS credentials, and check that they may call bedrock:InvokeModelWithResponseStream on this model.";
  if (status === 404 || (status === 400 && /model identifier|on-demand throughput|inference profile/i.test(message)))
    return "Check AWS_REGION, and give --model the id of an inference profile that it serves, such as global.anthropic.claude-opus-5-6.";
  return undefined;
}
