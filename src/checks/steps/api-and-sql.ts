import { isRead } from "../../browser/engine/proxy.ts";
import { clip, StepFailure } from "../../browser/failure.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { CALM } from "../../browser/settle.ts";
import type { Action } from "../../domain/checks/steps.ts";
import { AppFailure, messageOf } from "../../domain/util/errors.ts";

/** Sends the request with the current user's cookies, through the same guard as the page. */
export async function callApi(session: BrowserSession, step: Extract<Action, { do: "api" }>): Promise<void> {
  const { app } = session;
  const method = step.method?.toUpperCase() ?? (step.json === undefined ? "GET" : "POST");
  if (step.service !== undefined && !Object.hasOwn(app.services, step.service)) {
    const names = Object.keys(app.services).join(", ") || "none";
    throw new StepFailure("check", `No service is named "${step.service}". The app has: ${names}.`);
  }
  const url = session.urlOf(step.path, step.service === undefined ? app.url : app.services[step.service]);
  if (app.readOnly && !isRead(method)) {
    throw new StepFailure("blocked", `${method} ${step.path} was not sent: the app is read-only here.`);
  }
  const hasBody = step.json !== undefined;
  const { request } = await session.context();
  try {
    const response = await request.fetch(url.href, {
      method,
      headers: { ...(hasBody && { "content-type": "application/json" }), ...step.headers },
      ...(hasBody && { data: Buffer.from(JSON.stringify(step.json)) }),
      timeout: 30_000,
    });
    session.answer = { status: response.status(), body: await response.text() };
    await response.dispose();
  } catch (error) {
    const [reason] = messageOf(error)
      .replace(/^apiRequestContext\.fetch: /, "")
      .split("\n");
    throw new StepFailure("app", `${method} ${step.path} got no answer, or was redirected out of the app: ${reason}`);
  }
}

export async function query(session: BrowserSession, sql: string): Promise<Record<string, unknown>[]> {
  return session.app.query(sql).catch((error) => {
    const isRenamed = /no such (table|column)|does not exist/.test(messageOf(error));
    throw new StepFailure(isRenamed ? "target" : "check", `The query failed: ${clip(messageOf(error), 300)}`);
  });
}

/** Every tab is loaded again afterwards, or it would go on showing what the app has lost. */
export async function restart(session: BrowserSession): Promise<void> {
  const tabs = session.pages.map((page) => ({ page, url: page.url() }));
  for (const { page } of tabs) {
    await session.settle(CALM.leaving, page);
    await page.goto("about:blank");
  }
  await session.app.restart().catch((error) => {
    const blame = error instanceof AppFailure ? "app" : "check";
    throw new StepFailure(blame, `The app did not restart: ${clip(messageOf(error), 2000)}`);
  });
  for (const { page, url } of tabs) await session.load(page, (_, options) => page.goto(url, options));
}
