import type { App } from "../../domain/ports/app.ts";

/** By their usual ports. A refusal at any other may come from a service of the app's own that has crashed. */
const SERVICES: Record<string, string> = {
  3306: "MySQL",
  5672: "RabbitMQ",
  6379: "Redis",
  9200: "Elasticsearch",
  11211: "Memcached",
  27017: "MongoDB",
};
const REFUSED = /ECONNREFUSED|Connection refused/i;
const PORT = new RegExp(`(?<=:|port=)(${Object.keys(SERVICES).join("|")})\\b`);
const ERROR = /(Error|Exception)\b.*:/;

const lastRead = new WeakMap<App, string>();

/** The service that the app failed to reach, if that is its latest error and it has logged since it was last asked. */
export function missingService(app: App): string | undefined {
  const log = app.logs();
  if (log === lastRead.get(app)) return undefined;
  lastRead.set(app, log);
  const latest = log.split("\n").findLast((line) => ERROR.test(line) && !/^\s+at /.test(line)) ?? "";
  return REFUSED.test(latest) ? SERVICES[PORT.exec(latest)?.[0] ?? ""] : undefined;
}
