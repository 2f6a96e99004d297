import { z } from "zod";
import type { Browser } from "../browser/engine/chromium.ts";
import { BrowserSession } from "../browser/session.ts";
import { CALM } from "../browser/settle.ts";
import type { Step } from "../domain/checks/steps.ts";
import type { App } from "../domain/ports/app.ts";
import { UsageError } from "../domain/util/errors.ts";
import { password, type Secret, secretsInCookie, secretsInData, secretsInUrl } from "../domain/util/secret-rules.ts";
import { perform } from "./perform.ts";

/** What Playwright's `storageState` saves. */
export const StorageState = z.object({
  cookies: z.array(
    z.object({
      name: z.string(),
      value: z.string(),
      domain: z.string(),
      path: z.string().default("/"),
      expires: z.number().default(-1),
      httpOnly: z.boolean().default(false),
      secure: z.boolean().default(false),
      sameSite: z.enum(["Strict", "Lax", "None"]).default("Lax"),
    }),
  ),
  origins: z
    .array(z.looseObject({ origin: z.url(), localStorage: z.array(z.object({ name: z.string(), value: z.string() })) }))
    .default([]),
});
type StorageState = z.infer<typeof StorageState>;

export type Login = { state: StorageState } | { steps: readonly Step[] };

const ASKS_FOR_SECRET = /pass|pwd|secret|token|key|code|\bpin\b|otp|contrase|kennwort|senha|wachtwoord/i;
const ASKS_FOR_NAME = /mail|user|login|name|account|phone/i;

/** The tokens that a saved login holds, or what a check types to sign in. */
export function secretsInLogin(login: Login): Secret[] {
  if ("steps" in login) return secretsInSteps(login.steps);
  const { cookies, origins } = login.state;
  return [
    ...cookies.flatMap(({ name, value }) => secretsInCookie(`LOGIN_TOKEN_${name}`, name, value)),
    ...origins.flatMap(({ origin, localStorage, ...others }) => [
      ...localStorage.flatMap(({ name, value }) => secretsInData(`LOGIN_TOKEN_${name}`, name, value)),
      ...secretsInData("LOGIN_TOKEN", "", others.indexedDB),
    ]),
  ];
}

function secretsInSteps(steps: readonly Step[]): Secret[] {
  return steps.flatMap((step) => {
    if (!("do" in step)) return [];
    if (step.do === "goto") return secretsInUrl(step.path);
    if (step.do === "api") return [...secretsInUrl(step.path), ...secretsInData("LOGIN_TOKEN", "", step)];
    if ((step.do !== "fill" && step.do !== "type") || step.value.includes("{{")) return [];
    const [typed, field] = [password("LOGIN_PASSWORD", step.value), step.target ?? ""];
    if (ASKS_FOR_SECRET.test(field)) return typed;
    // The field may be labelled in any language. Who signs in is shown on every page, and a role must be able to read it.
    const isName = ASKS_FOR_NAME.test(field) || /^\S+@\S+\.[a-z]+$|^[\p{L} .'-]+$/iu.test(step.value);
    return isName || typed.scope !== "everywhere" ? [] : typed;
  });
}

/** A browser whose first user is always signed in. Any further user of a check starts signed out. */
export function signedIn(browser: Browser, login: Login): Browser {
  return {
    ...browser,
    async openContext(app, options = {}) {
      if (options.isStranger) return browser.openContext(app, options);
      const storageState = "state" in login ? movedTo(app, login.state) : await signIn(browser, app, login.steps);
      return browser.openContext(app, { ...options, storageState });
    },
  };
}

/** The steps are the user's own, so they may write even to an app that is otherwise only read. */
async function signIn(browser: Browser, app: App, steps: readonly Step[]): Promise<StorageState> {
  const session = new BrowserSession(browser, { ...app, readOnly: false });
  try {
    const problem = await perform(session, steps);
    if (problem) throw new UsageError(`Step ${problem.step} of the --login check failed: ${problem.message}`);
    await session.settle(CALM.leaving);
    const state = await (await session.context()).storageState({ indexedDB: true });
    browser.mask?.add(secretsInLogin({ state }));
    return state;
  } finally {
    await session.close();
  }
}

/** A login saved on one local port serves a copy of the app on another. */
function movedTo(app: App, { cookies, origins }: StorageState): StorageState {
  const isLocal = (host: string): boolean => ["localhost", "127.0.0.1"].includes(host);
  const { hostname, origin } = new URL(app.url);
  if (!isLocal(hostname)) return { cookies, origins };
  return {
    cookies: cookies.map((cookie) => (isLocal(cookie.domain) ? { ...cookie, domain: hostname } : cookie)),
    origins: origins.map((each) => (isLocal(new URL(each.origin).hostname) ? { ...each, origin } : each)),
  };
}
