import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import { messageOf, UsageError } from "../domain/util/errors.ts";
import { RunAction } from "../domain/views/dashboard-actions.ts";
import { openShell } from "../report/html/shell.ts";
import { pictureAt } from "../report/read/run-files.ts";
import type { Invocation } from "../run/store/store.ts";
import { Actions, type Resume } from "./actions.ts";
import { DETAILS, isDetail } from "./details.ts";
import { guard } from "./guard.ts";
import { Runs } from "./runs.ts";

const LARGEST_ACTION_BYTES = 200_000;

export interface Dashboard {
  /** With its token. */
  url: string;
  /** Ends the apps that it opened, too. Runs go on. */
  close(): Promise<void>;
}

/** Serves every stored run on loopback. Port 0 is any free one. */
export async function serveDashboard(
  invocation: Invocation,
  { port = 0, resume }: { port?: number; resume: Resume },
): Promise<Dashboard> {
  const token = randomBytes(18).toString("hex");
  const actions = new Actions(invocation, resume);
  const app = routes(invocation, token, actions);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: unknown) => {
    throw new UsageError(`The dashboard cannot use port ${port} (${messageOf(error)}). Give another --port, or none.`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      server.close().closeAllConnections();
      await actions.close();
    },
  };
}

function routes(invocation: Invocation, token: string, actions: Actions): Hono {
  const runs = new Runs(invocation);
  const shell = openShell("'self'");
  const missing = (what: string): HTTPException => new HTTPException(404, { message: `This run has no such ${what}.` });

  return new Hono()
    .use(secureHeaders({ xFrameOptions: "DENY", strictTransportSecurity: false }), guard(token))
    .use((context, next) => {
      context.header("cache-control", "no-store");
      return next();
    })
    .get("/", (context) => context.html(shell.page(), 200, { "content-security-policy": shell.policy }))
    .get("/api/runs", (context) => context.json(runs.list()))
    .get("/api/runs/:run", (context) => {
      const record = runs.record(context.req.param("run"));
      const version = record.refresh();
      return version === context.req.query("unless")
        ? context.body(null, 204)
        : context.json({ version, run: record.contents() });
    })
    .get("/api/runs/:run/pictures/:name", async (context) => {
      const picture = pictureAt(runs.record(context.req.param("run")).runDir, context.req.param("name"));
      const bytes = picture && (await readFile(picture.file).catch(() => undefined));
      if (!picture || !bytes) throw missing("picture");
      return context.body(bytes, 200, { "content-type": picture.type, "cache-control": "private, max-age=86400" });
    })
    .get("/api/runs/:run/:kind/:id", async (context) => {
      const { run, kind, id } = context.req.param();
      const detail = isDetail(kind) ? await DETAILS[kind](runs.record(run), id, invocation.env) : undefined;
      if (detail === undefined) throw missing(kind);
      return context.json(detail);
    })
    .post(
      "/api/runs/:run/actions",
      bodyLimit({ maxSize: LARGEST_ACTION_BYTES, onError: tooLarge }),
      async (context) => {
        const action = RunAction.safeParse(await context.req.json().catch(() => undefined));
        if (!action.success) {
          const { describeIssue } = await import("../domain/util/yaml.ts");
          throw new UsageError(action.error.issues.map(describeIssue).join("\n"));
        }
        const record = runs.record(context.req.param("run"));
        record.refresh();
        return context.json(await actions.perform(record, action.data));
      },
    )
    .onError((error, context) =>
      context.text(
        error.message,
        error instanceof HTTPException ? error.status : error instanceof UsageError ? 400 : 500,
      ),
    );
}

function tooLarge(context: Context): Response {
  // The rest of the body is never read, so the connection cannot carry another request.
  return context.text(`That is over the limit of ${LARGEST_ACTION_BYTES / 1000} kB.`, 413, { connection: "close" });
}
