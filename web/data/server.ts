import { type UseQueryResult, useQuery, useQueryClient } from "@tanstack/react-query";
import { useMemo } from "react";
import type { ActionResult, BuildChoices, NewBuild, OpenApps } from "../../src/domain/views/dashboard-actions.ts";
import { refusalInForm } from "../../src/domain/views/plain-reason.ts";
import type { ListedRun, RunContents } from "../../src/domain/views/types.ts";
import type { Source } from "./source.ts";

const LOOK_EVERY_MS = 1000;
const token = new URLSearchParams(location.search).get("token") ?? "";

/** Gives nothing where the server says that nothing has changed. */
async function ask<Answer>(path: string, body?: unknown): Promise<Answer> {
  const response = await fetch(`/api${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${token}` },
    body: body ? JSON.stringify(body) : undefined,
  }).catch(() => {
    throw new Error(
      "The dashboard's server does not answer. Runs go on without it. Start it again with `whetstone ui`.",
    );
  });
  if (!response.ok) throw new Error(refusalInForm(await response.text()));
  return response.status === 204 ? (undefined as Answer) : response.json();
}

export function useRunList(): UseQueryResult<ListedRun[]> {
  return useQuery({
    queryKey: ["runs"],
    queryFn: () => ask<ListedRun[]>("/runs"),
    refetchInterval: 2 * LOOK_EVERY_MS,
    staleTime: 0,
  });
}

export function useBuildChoices(): UseQueryResult<BuildChoices> {
  return useQuery({ queryKey: ["choices"], queryFn: () => ask<BuildChoices>("/choices") });
}

export const startBuild = (build: NewBuild): Promise<ActionResult> => ask("/runs", build);

export const goToRun = ({ run = "" }: ActionResult): void => location.assign(`#/runs/${encodeURIComponent(run)}`);

interface Versioned {
  version: string;
  apps: OpenApps;
  run: RunContents;
}

/** A run that stays current. After an error, `source` is still the last that was seen. */
export function useLiveRun(id: string): { source?: Source; error: Error | null } {
  const client = useQueryClient();
  const path = `/runs/${encodeURIComponent(id)}`;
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
        base: path,
        detail: (kind, name) => ask(`${path}/${kind}/${encodeURIComponent(name)}`),
        picture: async (name) => `/api${path}/pictures/${encodeURIComponent(name)}?token=${token}`,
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
