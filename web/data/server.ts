import { type UseQueryResult, useQuery, useQueryClient } from "@tanstack/react-query";
import { useMemo } from "react";
import type { ActionResult } from "../../src/domain/views/dashboard-actions.ts";
import type { ListedRun, RunContents } from "../../src/domain/views/types.ts";
import type { Source } from "./source.ts";

const LOOK_EVERY_MS = 1000;
const token = new URLSearchParams(location.search).get("token") ?? "";

/** Gives nothing where the server says that nothing has changed. */
async function ask<Answer>(path: string, body?: unknown): Promise<Answer> {
  const response = await fetch(`/api/runs${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${token}` },
    body: body ? JSON.stringify(body) : undefined,
  }).catch(() => {
    throw new Error("The dashboard's server does not answer. Runs go on without it. Start it again: whetstone ui");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.status === 204 ? (undefined as Answer) : response.json();
}

export function useRunList(): UseQueryResult<ListedRun[]> {
  return useQuery({
    queryKey: ["runs"],
    queryFn: () => ask<ListedRun[]>(""),
    refetchInterval: 2 * LOOK_EVERY_MS,
    staleTime: 0,
  });
}

interface Versioned {
  version: string;
  run: RunContents;
}

/** A run that stays current. After an error, `source` is still the last that was seen. */
export function useLiveRun(id: string): { source?: Source; error: Error | null } {
  const client = useQueryClient();
  const path = `/${encodeURIComponent(id)}`;
  const { data, error } = useQuery({
    queryKey: [path],
    async queryFn() {
      const known = client.getQueryData<Versioned>([path]);
      return (await ask<Versioned | undefined>(`${path}?unless=${known?.version ?? ""}`)) ?? known;
    },
    refetchInterval: LOOK_EVERY_MS,
    staleTime: 0,
  });
  const source = useMemo(
    (): Source | undefined =>
      data && {
        ...data,
        base: `/runs${path}`,
        detail: (kind, name) => ask(`${path}/${kind}/${encodeURIComponent(name)}`),
        picture: async (name) => `/api/runs${path}/pictures/${encodeURIComponent(name)}?token=${token}`,
        async act(action) {
          const result = await ask<ActionResult>(`${path}/actions`, action);
          await client.invalidateQueries({ queryKey: [path] });
          return result;
        },
      },
    [data, path, client],
  );
  return { source, error };
}
