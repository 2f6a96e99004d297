import { keepPreviousData, type UseQueryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import type { ActionResult, OpenApps, RunAction } from "../../src/domain/views/dashboard-actions.ts";
import type { Details, ReportContents, RunContents } from "../../src/domain/views/types.ts";

/** One run, from the server or from inside a report. No view knows which, so the two cannot disagree. */
export interface Source {
  run: RunContents;
  /** Changes when the run does. */
  version: string;
  /** What comes before an address of this run. */
  base: string;
  detail<Kind extends keyof Details>(kind: Kind, id: string): Promise<Details[Kind]>;
  /** Null for one that a report left out. */
  picture(name: string): Promise<string | null>;
  /** Only where a server stands behind the page. */
  act?(action: RunAction): Promise<ActionResult>;
  apps?: OpenApps;
  report?: ReportContents;
}

export const SourceContext = createContext<Source | null>(null);

export function useSource(): Source {
  const source = use(SourceContext);
  if (!source) throw new Error("There is no run here.");
  return source;
}

export const useRun = (): RunContents => useSource().run;

export function detailQuery<Kind extends keyof Details>(
  source: Source,
  kind: Kind,
  id: string,
  version: string | number = source.version,
): UseQueryOptions<Details[Kind]> {
  return { queryKey: [source.base, kind, id, version], queryFn: () => source.detail(kind, id) };
}

/** The last version stays up while a newer loads, so give the calling component its id as a key. */
export function useDetail<Kind extends keyof Details>(
  kind: Kind,
  id: string,
  version?: string | number,
): UseQueryResult<Details[Kind]> {
  return useQuery({ ...detailQuery(useSource(), kind, id, version), placeholderData: keepPreviousData });
}
