import type { APIResponse } from "playwright-core";
import { isRead } from "../../browser/engine/proxy.ts";
import { clip, StepFailure } from "../../browser/failure.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { CALM } from "../../browser/settle.ts";
import type { Action } from "../../domain/checks/steps.ts";
import { readOnlyNotice } from "../../domain/settings/target.ts";
import { AppFailure, messageOf } from "../../domain/util/errors.ts";

const MOST_REDIRECTS = 20;

export const methodOf = ({ method, json }: Extract<Action, { do: "api" }>): string =>
  method?.toUpperCase() ?? (json === undefined ? "GET" : "POST");

/** Sends the request with the current user's cookies, through the same guard as the page. */
export async function callApi(session: BrowserSession, step: Extract<Action, { do: "api" }>): Promise<void> {
  const { app } = session;
  const method = methodOf(step);
  if (step.service !== undefined && !Object.hasOwn(app.services, step.service)) {
    const names = Object.keys(app.services).join(", ") || "none";
    throw new StepFailure("check", `No service is named "${step.service}". The app has: ${names}.`);
  }
  const url = session.urlOf(step.path, step.service === undefined ? app.url : app.services[step.service]);
  const override = Object.entries(step.headers ?? {}).find(([name]) => /^x-(http-)?method(-override)?$/i.test(name));
  const write = [method, override?.[1].toUpperCase() ?? method].find((each) => !isRead(each));
  if (app.readOnly && write) throw new StepFailure("blocked", readOnlyNotice(`${write} ${step.path} was not sent`));
  const hasBody = step.json !== undefined;
  const { request } = await session.context();

  /** On a read-only app, each hop of a redirect is judged before it is sent. */
  async function send(address: URL, hops = 0): Promise<APIResponse> {
    session.refuseChangingAddress(address.href, true);
    const response = await request.fetch(address.href, {
      method,
      ...(address.origin === url.origin && {
        headers: { ...(hasBody && { "content-type": "application/json" }), ...step.headers },
      }),
      ...(hasBody && { data: Buffer.from(JSON.stringify(step.json)) }),
      timeout: 30_000,
      maxRedirects: app.readOnly ? 0 : MOST_REDIRECTS,
    });
    const { location } = response.headers();
    if (!location || ![301, 302, 303, 307, 308].includes(response.status())) return response;
    await response.dispose();
    if (hops === MOST_REDIRECTS) throw new Error("it is redirected without end");
    return send(new URL(location, address), hops + 1);
  }

  try {
    const response = await send(url);
    session.answer = { status: response.status(), body: await response.text() };
    await response.dispose();
  } catch (error) {
    if (error instanceof StepFailure) throw error;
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
export async function restart(
  session: BrowserSession,
  { modelKey }: Extract<Action, { do: "restart" }>,
): Promise<void> {
  const tabs = session.pages.map((page) => ({ page, url: page.url() }));
  for (const { page } of tabs) {
    await session.settle(CALM.leaving, page);
    await page.goto("about:blank");
  }
  await session.app.restart({ modelKey }).catch((error) => {
    const blame = error instanceof AppFailure ? "app" : "check";
    throw new StepFailure(blame, `The app did not restart: ${clip(messageOf(error), 2000)}`);
  });
  for (const { page, url } of tabs) await session.load(page, (_, options) => page.goto(url, options));
}
