import { useQueries } from "@tanstack/react-query";
import { memo, type ReactNode, useState } from "react";
import { counted } from "../../src/domain/util/text.ts";
import { addressOf } from "../../src/domain/views/routes.ts";
import type { Entry } from "../../src/domain/views/types.ts";
import { detailQuery, useRun, useSource } from "../data/source.ts";
import { Highlighted, patternFor } from "../parts/highlighted.tsx";
import { Link } from "../parts/link.tsx";
import { Menu } from "../parts/menu.tsx";
import { Split } from "../parts/split.tsx";
import { Empty, Waiting } from "../parts/states.tsx";
import { spelledOut } from "../words.ts";
import { Transcript } from "./transcript.tsx";

const MOST_HITS = 200;
const CONTEXT = 70;

export function Transcripts({ name, entry, sought }: { name?: string; entry?: number; sought?: string }): ReactNode {
  const { run, base } = useSource();
  const { transcripts } = run;
  // It outlasts the search's own address, so that a hit that is opened still shows what was sought.
  const [typed, setTyped] = useState(sought ?? "");
  if (transcripts.length === 0) {
    return (
      <div className="sheet">
        <Empty title="There are no transcripts">Each conversation shows here as soon as it begins.</Empty>
      </div>
    );
  }
  const shown = sought
    ? undefined
    : name === undefined
      ? transcripts[0]
      : transcripts.find((each) => each.name === name);
  const transcript = shown ? (
    <Transcript key={shown.name} {...shown} asked={entry} sought={typed} />
  ) : (
    <Empty title="There is no such transcript">Choose one from the list.</Empty>
  );
  return (
    <Split
      isMenu
      isChosen={Boolean(name ?? sought)}
      back={{ label: "All transcripts", to: addressOf.transcript() }}
      subject={name ?? sought ?? ""}
      panel={sought ? <Hits sought={sought} /> : transcript}
    >
      <h2>Transcripts</h2>
      <search>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            location.assign(`#${base}${addressOf.search(typed.trim())}`);
          }}
        >
          <input
            type="search"
            aria-label="Search all transcripts"
            placeholder="Text in any of them"
            required
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <button type="submit">Search</button>
        </form>
      </search>
      <Menu of={transcripts} chosen={shown?.name} to={addressOf.transcript} />
    </Split>
  );
}

const wordsOf = ({ tool = "", input = {}, text }: Entry): string => [tool, ...Object.values(input), text].join("\n");

const Hits = memo(function Hits({ sought }: { sought: string }): ReactNode {
  const source = useSource();
  // A search is of the transcripts as they were when it began, or a live run would keep starting it again.
  const [transcripts] = useState(useRun().transcripts);
  const queries = useQueries({
    queries: transcripts.map(({ name, size }) => detailQuery(source, "transcript", name, size)),
  });
  if (queries.some(({ isPending }) => isPending)) return <Waiting>Searching</Waiting>;

  const pattern = patternFor(sought);
  const hits = transcripts.flatMap(({ name }, index) =>
    (queries[index]?.data ?? []).flatMap((entry, at) => {
      const words = wordsOf(entry);
      const found = words.search(pattern);
      if (found < 0) return [];
      return {
        name,
        number: at + 1,
        excerpt: words.slice(Math.max(0, found - CONTEXT), found + sought.length + CONTEXT),
      };
    }),
  );
  const unread = queries.filter(({ isError }) => isError).length;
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
            <Link to={addressOf.transcript(name, number)}>
              <b>
                {spelledOut(name)}, entry {number}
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
});
