import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { serveTools } from "../agent/tools/server.ts";
import { messageOf } from "../domain/util/errors.ts";
import { explained, type TargetOptions } from "../run/targets/open-target.ts";
import { AppCache } from "./app-cache.ts";
import { type Permission, Permissions } from "./permissions.ts";
import { mcpTools } from "./tools.ts";

const INSTRUCTIONS = `Tests a web app in a real browser. Read guide once. Try a feature with browser, keep the steps \
with save_check, replay all checks after each edit with check, and let sweep find what you did not think of.`;

/** Serves the tools until the transport closes or `probing.signal` aborts, and then ends all that they started. */
export async function serve(
  transport: Transport,
  probing: TargetOptions,
  permission: Permission,
  version: string,
): Promise<void> {
  const permissions = new Permissions(probing, permission, probing.settings);
  const cache = new AppCache(probing);
  const { instance, idle } = await serveTools({
    version,
    instructions: INSTRUCTIONS,
    tools: mcpTools({ ...probing, permissions, cache }),
    // Whatever goes wrong is the reply, since the client can correct its call or its app and go on.
    async around(_tool, call) {
      const reply = await call().catch((error) => ({ text: messageOf(explained(error, probing)), isError: true }));
      return { ...reply, text: probing.app.mask.text(reply.text) };
    },
  });
  const { server } = instance;
  try {
    const closed = new Promise<void>((resolve) => (server.onclose = resolve));
    await server.connect(transport);
    // Closing also aborts the signal of every call.
    if (probing.signal.aborted) await server.close();
    probing.signal.addEventListener("abort", () => void server.close());
    await closed;
  } finally {
    await idle();
    await cache.close();
  }
}
