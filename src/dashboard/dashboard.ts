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
import type { z } from "zod";
import { messageOf, UsageError } from "../domain/util/errors.ts";
import { NewBuild, RunAction } from "../domain/views/dashboard-actions.ts";
import { openShell } from "../report/html/shell.ts";
import { pictureAt } from "../report/read/run-files.ts";
import type { Invocation } from "../run/store/store.ts";
import { Actions } from "./actions.ts";
import { DETAILS, isDetail } from "./details.ts";
import { guard } from "./guard.ts";
import { Runs } from "./runs.ts";
import type { Detach } from "./starting.ts";

/** Room for the longest brief. */
const LARGEST_ACTION_BYTES = 2_000_000;

export interface Dashboard {
  /** With its token. */
  url: string;
  /** Ends the apps that it opened, too. Runs go on. */
  close(): Promise<void>;
}

/** Serves every stored run on loopback. Port 0 is any free one. */
export async function serveDashboard(
  invocation: Invocation,
  { port = 0, detach }: { port?: number; detach: Detach },
): Promise<Dashboard> {
  const token = randomBytes(18).toString("hex");
  const actions = new Actions(invocation, detach);
  const app = routes(invocation, token, actions, detach);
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

function routes(invocation: Invocation, token: string, actions: Actions, detach: Detach): Hono {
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
      const apps = actions.apps.of(record);
      const version = [
        record.refresh(),
        ...Object.entries(apps).map(([round, { url }]) => round + (url ? "up" : "")),
      ].join();
      return version === context.req.query("unless")
        ? context.body(null, 204)
        : context.json({ version, apps, run: record.contents() });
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
    .get("/api/choices", async (context) => context.json((await import("./starting.ts")).choicesFor(invocation)))
    .post("/api/*", bodyLimit({ maxSize: LARGEST_ACTION_BYTES, onError: tooLarge }))
    .post("/api/runs", async (context) => {
      const wanted = await bodyOf(context, NewBuild);
      return context.json({ run: await (await import("./starting.ts")).startBuild(detach, invocation, wanted) });
    })
    .post("/api/runs/:run/actions", async (context) => {
      const action = await bodyOf(context, RunAction);
      const record = runs.record(context.req.param("run"));
      record.refresh();
      return context.json(await actions.perform(record, action));
    })
    .onError((error, context) =>
      context.text(
        error.message,
        error instanceof HTTPException ? error.status : error instanceof UsageError ? 400 : 500,
      ),
    );
}

async function bodyOf<Body>(context: Context, schema: z.ZodType<Body>): Promise<Body> {
  const body = schema.safeParse(await context.req.json().catch(() => undefined));
  if (body.success) return body.data;
  const { describeIssue } = await import("../domain/util/yaml.ts");
  throw new UsageError(body.error.issues.map(describeIssue).join("\n"));
}

function tooLarge(context: Context): Response {
  // The rest of the body is never read, so the connection cannot carry another request.
  return context.text(`That is over the limit of ${LARGEST_ACTION_BYTES / 1e6} MB.`, 413, { connection: "close" });
}
