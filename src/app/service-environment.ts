// What a service is told, whether the harness starts it or the delivered launcher does.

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
