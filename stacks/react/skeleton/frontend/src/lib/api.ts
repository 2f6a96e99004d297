import { QueryClient, useQuery } from "@tanstack/react-query";

export const queries = new QueryClient({ defaultOptions: { queries: { retry: false, networkMode: "always" } } });

/** Why something was refused. `fields` has a sentence for each wrong field, by its name. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly fields: Record<string, string> = {},
  ) {
    super(message);
  }
}

export async function request(method: string, path: string, body?: unknown): Promise<Response> {
  const json = { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api${path}`, { method, ...(body instanceof FormData ? { body } : json) }).catch(() => {
    throw new Refusal("The server cannot be reached. Try again.");
  });
  if (response.ok) return response;
  const { detail, fields } = await response.json().catch(() => ({}));
  throw new Refusal(detail ?? "Something went wrong. Try again.", fields);
}

/** Calls the server. After a write, all that `useApi` shows is read again. */
export async function api<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
  const text = await (await request(method, path, body)).text();
  if (method !== "GET") await queries.invalidateQueries();
  return JSON.parse(text || "null");
}

export function useApi<Answer>(path: string) {
  return useQuery({ queryKey: [path], queryFn: () => api<Answer>("GET", path) });
}
