import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, Request, Route } from "playwright-core";
import { isStandIn } from "../domain/checks/staging.ts";
import type { Action } from "../domain/checks/steps.ts";
import { stopAwaiting } from "./settle.ts";
import { fitsWildcard } from "./wildcard.ts";

type Intercept = Extract<Action, { do: "intercept" }>;

const stubbed = new WeakSet<Request>();

/** Whether a check failed or answered this request, by `intercept` or `offline`, so that the app never saw it. */
export const isInjected = (request: Request): boolean =>
  stubbed.has(request) || Boolean(request.failure()?.errorText.includes("INTERNET_DISCONNECTED"));

/** The `intercept` steps of one session. They never send a request anywhere: what goes on meets the usual guards. */
export class Interceptions {
  /** Each request that a stub answered as only the app could, like `GET /notes`. */
  readonly standIns: string[] = [];
  /** The steps that no request has matched. */
  readonly unused = new Set<Intercept>();
  readonly #rules = new WeakMap<BrowserContext, Intercept[]>();

  /** A step replaces an earlier one for the same requests. One that asks for nothing only does that. */
  async set(context: BrowserContext, step: Intercept): Promise<void> {
    const earlier = this.#rules.get(context);
    const isReplaced = ({ path, method }: Intercept): boolean =>
      path === step.path && (!step.method || method?.toUpperCase() === step.method.toUpperCase());
    const rules = earlier?.filter((rule) => !isReplaced(rule)) ?? [];
    if (step.fail || step.delay || answers(step)) {
      rules.push(step);
      this.unused.add(step);
    }
    this.#rules.set(context, rules);
    // The page may have closed meanwhile.
    if (!earlier) await context.route("**/*", (route) => this.#handle(context, route).catch(() => {}));
  }

  async #handle(context: BrowserContext, route: Route): Promise<void> {
    const request = route.request();
    const rule = this.#rules.get(context)?.findLast((each) => matches(each, request));
    if (!rule) return route.fallback();
    this.unused.delete(rule);
    if (rule.delay) {
      // The next steps are there to see the page while it waits.
      stopAwaiting(request);
      await sleep(rule.delay, undefined, { ref: false });
    }
    if (rule.fail) return route.abort("internetdisconnected");
    if (!answers(rule)) return route.fallback();
    stubbed.add(request);
    if (isStandIn(rule)) this.standIns.push(`${request.method()} ${new URL(request.url()).pathname}`);
    const { status = 200, json, text = "" } = rule;
    const [contentType, body] = json === undefined ? ["text/plain", text] : ["application/json", JSON.stringify(json)];
    await route.fulfill({ status, contentType, body });
  }
}

const answers = ({ status, json, text }: Intercept): boolean => [status, json, text].some((it) => it !== undefined);

function matches(rule: Intercept, request: Request): boolean {
  if (request.isNavigationRequest() || (rule.method && rule.method.toUpperCase() !== request.method())) return false;
  // A stubbed script would be the check's own code in the page.
  if (answers(rule) && !["fetch", "xhr"].includes(request.resourceType())) return false;
  const { origin, pathname, search } = new URL(request.url());
  const path = rule.path.replace(/^(?![/*]|https?:)/, "/");
  return fitsWildcard(`${/^https?:/.test(path) ? origin : ""}${pathname}${path.includes("?") ? search : ""}`, path);
}
