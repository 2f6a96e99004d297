import { request } from "undici";
import { UsageError } from "../../domain/util/errors.ts";
import { Mask } from "../../domain/util/secrets.ts";
import { baseUrl, credential, customHeaders, openConnections } from "../connection.ts";
import type { Upstream } from "../model-service.ts";

const FORWARDED =
  /^(accept|content-type|user-agent|anthropic-(beta|version)|x-(app|claude-.*|stainless-.*|whetstone-role))$/;

/** The Anthropic API, or any server that speaks it. */
export function openAnthropicApi(env: NodeJS.ProcessEnv): Upstream {
  const key = credential(env, "ANTHROPIC_API_KEY");
  const token = credential(env, "ANTHROPIC_AUTH_TOKEN");
  if (!key && !token) {
    throw new UsageError(
      "There is no model key. Set ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN, or WHETSTONE_PROVIDER to bedrock or vertex. To look around without one: whetstone demo",
    );
  }
  const base = baseUrl(env, "ANTHROPIC_BASE_URL") ?? new URL("https://api.anthropic.com");
  const custom = customHeaders(env);
  const own = { ...(key && { "x-api-key": key }), ...(token && { authorization: `Bearer ${token}` }), ...custom };
  const given = [...Object.values(custom), ...base.searchParams.values()];
  const keys = new Mask().addKeys("key", [key, token, ...given.map((value) => value.replace(/^(Bearer|Basic) /, ""))]);
  const connections = openConnections(env);
  const dispatcher = connections.to(base);
  return {
    send(path, { headers, body, signal }) {
      const forwarded = Object.fromEntries(Object.entries(headers).filter(([name]) => FORWARDED.test(name)));
      const url = new URL(base.origin + base.pathname.replace(/\/+$/, "") + path);
      for (const [name, value] of base.searchParams) url.searchParams.set(name, value);
      // The agent's requests depend on the betas that it names, so the user's are added to them.
      const betas = [forwarded["anthropic-beta"], custom["anthropic-beta"]].filter(Boolean).join(",");
      const all = { ...forwarded, ...own, ...(betas && { "anthropic-beta": betas }) };
      return request(url, { method: "POST", headers: all, body, signal, dispatcher });
    },
    redact: (text) => keys.text(text),
    close: connections.close,
  };
}
