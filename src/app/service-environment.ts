// What a service is told, whether the harness starts it or the delivered launcher does.
import type { Service } from "../domain/settings/manifest.ts";

/** The variable through which the other services find this one. */
export function urlVariable(service: string): string {
  return `${service.toUpperCase().replaceAll("-", "_")}_URL`;
}

export function urlsOf(ports: ReadonlyMap<string, number>): Record<string, string> {
  return Object.fromEntries([...ports].map(([name, port]) => [name, `http://localhost:${port}`]));
}

/** The variables that all services of one copy of the app share. Each also gets its own `PORT`. */
export function serviceEnvironment(
  urls: Record<string, string>,
  data: string,
  databaseUrl?: string,
): Record<string, string> {
  return {
    ...Object.fromEntries(Object.entries(urls).map(([name, url]) => [urlVariable(name), url])),
    HOST: "127.0.0.1",
    DATA_DIR: data,
    ...(databaseUrl !== undefined && { DATABASE_URL: databaseUrl }),
    PYTHONUNBUFFERED: "1",
  };
}

/**
 * The lines of bash that set a service's own `env`, in its folder. A variable that is given already stays as it is,
 * unless the value builds on it, as one for `PATH` does. Nothing in a value is run: only `$NAME` and `$$` are special.
 */
export function exportsOf({ env = {} }: Pick<Service, "env">): string {
  const lines = Object.entries(env).map(([name, value]) => {
    const parts = /\$\$|(\$[a-z_]\w*|\$\{[a-z_]\w*\})|["$`\\]/gi;
    const quoted = value.replace(parts, (part, variable?: string) => variable ?? `\\${part[0]}`);
    const buildsOnIt = new RegExp(`\\$\\{?${name}\\b`).test(value);
    return `${buildsOnIt ? "" : `[ -n "\${${name}+given}" ] || `}export ${name}="${quoted}"\n`;
  });
  return lines.join("");
}
