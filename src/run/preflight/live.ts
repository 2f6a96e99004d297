import { request } from "undici";
import { adviceOnConnection, adviceOnRejection, withRequestId } from "../../agent/recovery/advice.ts";
import type { ModelFailure } from "../../domain/ports/model-failure.ts";
import { modelOf } from "../../domain/settings/role-models.ts";
import { Role, type Settings } from "../../domain/settings/settings.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { openGateway } from "../../gateway/gateway.ts";
import { openUpstream } from "../../gateway/upstream.ts";

const TINY = { max_tokens: 16, stream: true, messages: [{ role: "user", content: "Say OK." }] };
const PATIENCE_SECONDS = 60;

/** Each model that a run could use, its fallbacks included. */
export function modelsIn(settings: Settings): string[] {
  const models = Role.options.flatMap((role) => [
    modelOf(settings, role),
    settings.roles[role]?.fallbackModel ?? settings.fallbackModel ?? [],
  ]);
  return [...new Set(models.flat())];
}

/** Sends one tiny request by the road that a run takes, and throws a `UsageError` that says what a run would meet. */
export async function tryModel(model: string, settings: Settings, env: NodeJS.ProcessEnv): Promise<void> {
  const upstream = openUpstream(env);
  const gateway = await openGateway({
    upstream,
    settings: { prices: settings.prices, stallTimeout: settings.stallTimeout ?? PATIENCE_SECONDS },
    now: Date.now,
    unspent: () => settings.budget,
    record() {},
    onFault() {},
  });
  const client = gateway.admit("planner", () => undefined);
  const { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY } = client.environment;
  const headers = {
    "x-api-key": ANTHROPIC_API_KEY,
    "anthropic-version": "2023-06-01",
    "content-type": "application/json",
  };
  // The SDK takes `[1m]` off a model's name before it sends it.
  const body = JSON.stringify({ model: model.replace(/\[1m\]$/, ""), ...TINY });
  try {
    const reply = await request(`${ANTHROPIC_BASE_URL}/v1/messages`, {
      method: "POST",
      headers,
      body,
      headersTimeout: 0,
    });
    await reply.body.text();
  } catch (error) {
    if (!client.failure) throw error;
  } finally {
    await gateway.close();
    await upstream.close();
  }
  const problem = client.failure && problemIn(client.failure);
  if (problem) throw new UsageError(problem);
}

function problemIn(failure: ModelFailure): string | undefined {
  const message = withRequestId(failure.message, failure);
  switch (failure.kind) {
    // Sixteen tokens may all go on thinking, and the model has answered all the same.
    case "overlong":
    case "empty":
      return undefined;
    case "http":
      return `The model service answered ${failure.status}: ${message}. ${adviceOnRejection(failure) ?? ""}`.trim();
    case "unreachable":
      return `The model service cannot be reached (${message}). ${adviceOnConnection(message)}`;
    default:
      return `The model gave no answer: ${message}.`;
  }
}
