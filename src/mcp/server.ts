import { type ListToolsResult, Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { toolHandlers } from "../agent/tools/server.ts";
import { messageOf } from "../domain/util/errors.ts";
import { explained, type TargetOptions } from "../run/targets/open-target.ts";
import { AppCache } from "./app-cache.ts";
import { type Permission, Permissions } from "./permissions.ts";
import { mcpTools } from "./tools.ts";

const INSTRUCTIONS = `Tests a web app in a real browser. Read guide once. Try a feature with browser, keep the steps \
with save_check, replay all checks after each edit with check, and let sweep find what you did not think of.`;

/**
 * Serves the tools on standard input and output, in whichever revision of the protocol the client speaks. When the
 * client goes or `probing.signal` aborts, it ends all that they started.
 */
export async function serve(probing: TargetOptions, permission: Permission, version: string): Promise<void> {
  const permissions = new Permissions(probing, permission, probing.settings);
  const cache = new AppCache(probing);
  const { list, call, idle } = toolHandlers({
    tools: mcpTools({ ...probing, permissions, cache }),
    // Whatever goes wrong is the reply, since the client can correct its call or its app and go on.
    async around(_tool, attempt) {
      const reply = await attempt().catch((error) => ({ text: messageOf(explained(error, probing)), isError: true }));
      return { ...reply, text: probing.app.mask.text(reply.text) };
    },
  });
  const transport = new StdioServerTransport();
  const connection = serveStdio(
    () => {
      const server = new Server(
        { name: "whetstone", version },
        { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
      );
      server.setRequestHandler("tools/list", () => list() as ListToolsResult);
      server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => call(params, mcpReq));
      return server;
    },
    { transport },
  );
  try {
    await new Promise<void>((resolve) => {
      const { onclose } = transport;
      transport.onclose = () => resolve(onclose?.());
      if (probing.signal.aborted) resolve();
      probing.signal.addEventListener("abort", () => resolve());
    });
    // Closing also aborts the signal of every call.
    await connection.close();
  } finally {
    await idle();
    await cache.close();
  }
}
