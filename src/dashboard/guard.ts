import type { MiddlewareHandler } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";

/** Any port, so that a tunnel works. Any other name may be a stranger's that resolves to this machine. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

const NO_TOKEN = "This dashboard needs its token. Open the whole address that `whetstone ui` printed.";

/**
 * Admits only requests that carry the token and come from the dashboard's own page or from no page. The token is never
 * a cookie: a browser sends those to every port of a host, and so to the apps under test.
 */
export function guard(token: string): MiddlewareHandler {
  return async (context, next) => {
    const { req: request } = context;
    const [host = "", origin] = [request.header("host"), request.header("origin")];
    if (!LOOPBACK_HOST.test(host)) return context.text("This dashboard answers only at 127.0.0.1 and localhost.", 403);
    if (origin !== undefined && origin !== `http://${host}`)
      return context.text("This dashboard does not answer other pages.", 403);

    // A link or a picture can carry the token only in its address. An action must carry it in a header.
    const inAddress = request.method === "GET" || request.method === "HEAD" ? request.query("token") : undefined;
    const given = request.header("authorization")?.replace(/^Bearer /, "") ?? inAddress ?? "";
    if (!(await timingSafeEqual(token, given))) return context.text(NO_TOKEN, 401);
    return next();
  };
}
