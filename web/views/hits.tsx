import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { counted } from "../../src/domain/util/text.ts";
import { addressOf, withOption } from "../../src/domain/views/routes.ts";
import type { Entry, Listed } from "../../src/domain/views/types.ts";
import { useSource } from "../data/source.ts";
import { Highlighted, patternFor } from "../parts/highlighted.tsx";
import { Link } from "../parts/link.tsx";
import { Waiting } from "../parts/states.tsx";
import { transcriptTitle } from "../words.ts";

const MOST_HITS = 200;
const CONTEXT = 70;
const AGAIN_MS = 3000;
const KEPT_MS = 600_000;

interface Hit {
  name: string;
  number: number;
  excerpt: string;
}

function hitsIn(name: string, entries: Entry[], sought: string): Hit[] {
  const pattern = patternFor(sought);
  return entries.flatMap(({ tool = "", input = {}, text }, index) => {
    const words = [tool, ...Object.values(input), text].join("\n");
    const found = words.search(pattern);
    const excerpt = words.slice(Math.max(0, found - CONTEXT), found + sought.length + CONTEXT);
    return found < 0 ? [] : { name, number: index + 1, excerpt };
  });
}

/** While the run goes on, the transcripts that have grown are searched again. */
export function Hits({ sought }: { sought: string }): ReactNode {
  const { run, base, detail } = useSource();
  const client = useQueryClient();
  const isLive = run.overview.summary.outcome === "running";
  const search = ({ name, size }: Listed): Promise<Hit[] | undefined> =>
    client
      .fetchQuery({
        queryKey: [base, "hits", sought, name, size],
        queryFn: async () => hitsIn(name, await detail("transcript", name), sought),
        gcTime: KEPT_MS,
      })
      .catch(() => undefined);
  const { data: found } = useQuery({
    queryKey: [base, "search", sought, isLive],
    queryFn: () => Promise.all(run.transcripts.map(search)),
    refetchInterval: isLive && AGAIN_MS,
    placeholderData: keepPreviousData,
    staleTime: 0,
    gcTime: KEPT_MS,
  });
  if (!found) return <Waiting>Searching</Waiting>;

  const hits = found.flatMap((each) => each ?? []);
  const unread = found.filter((each) => !each).length;
  return (
    <>
      <h2>
        {counted(hits.length, "entry holds", "entries hold")} “{sought}”
      </h2>
      {unread > 0 && <p className="problem">{counted(unread, "transcript")} could not be searched.</p>}
      {hits.length > MOST_HITS && <p className="quiet">These are the first {MOST_HITS}.</p>}
      <ul className="rows">
        {hits.slice(0, MOST_HITS).map(({ name, number, excerpt }) => (
          <li key={`${name} ${number}`}>
            <Link to={withOption(addressOf.transcript(name, number), "find", sought)}>
              <b>
                {transcriptTitle(run, name)}, entry {number}
              </b>
              <small>
                <Highlighted text={excerpt} sought={sought} />
              </small>
            </Link>
          </li>
        ))}
      </ul>
    </>
  );
}
