import { memo, type ReactNode, useEffect, useRef } from "react";
import { counted, oneLine } from "../../src/domain/util/text.ts";
import { addressOf, LATEST } from "../../src/domain/views/routes.ts";
import type { Entry, Listed } from "../../src/domain/views/types.ts";
import { useDetail, useRun } from "../data/source.ts";
import { Fold } from "../parts/fold.tsx";
import { Highlighted } from "../parts/highlighted.tsx";
import { Link } from "../parts/link.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Picture } from "../parts/picture.tsx";
import { Loaded } from "../parts/states.tsx";
import { transcriptTitle } from "../words.ts";

/** A night's conversation has thousands of entries. */
const PAGE = 100;

export function Transcript({ name, size, asked, sought }: Listed & { asked?: number; sought: string }): ReactNode {
  return (
    <>
      <h2>{transcriptTitle(useRun(), name)}</h2>
      <Loaded query={useDetail("transcript", name, size)}>
        {(entries) => {
          const chosen = asked === LATEST ? entries.length : asked;
          const start = Math.floor((Math.max(1, Math.min(chosen || 1, entries.length)) - 1) / PAGE) * PAGE;
          const end = Math.min(start + PAGE, entries.length);
          const jumps = {
            First: start > 0 && 1,
            Earlier: start > 0 && start,
            Later: end < entries.length && end + 1,
            Latest: asked !== LATEST && entries.length > 1 && LATEST,
          };
          const pager = (
            <p className="spaced quiet">
              <span>
                {entries.length > PAGE
                  ? `${start + 1} to ${end} of ${entries.length}`
                  : counted(entries.length, "entry", "entries")}
              </span>
              {Object.entries(jumps).map(
                ([label, number]) =>
                  number && (
                    <Link key={label} to={addressOf.transcript(name, number)}>
                      {label}
                    </Link>
                  ),
              )}
            </p>
          );
          return (
            <>
              {pager}
              <ol className="entries">
                {entries.slice(start, end).map((entry, index) => {
                  const number = start + index + 1;
                  const isChosen = number === chosen;
                  return (
                    <EntryOf
                      key={`${number} ${isChosen}`}
                      {...{ name, entry, number, isChosen }}
                      sought={isChosen ? sought : ""}
                    />
                  );
                })}
              </ol>
              {entries.length > PAGE && pager}
            </>
          );
        }}
      </Loaded>
    </>
  );
}

interface EntryProps {
  name: string;
  entry: Entry;
  number: number;
  isChosen: boolean;
  sought: string;
}

const EntryOf = memo(function EntryOf({ name, entry, number, isChosen, sought }: EntryProps): ReactNode {
  const { at, kind, text, tool, input = {}, isError, pictures = [] } = entry;
  const item = useRef<HTMLLIElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: another phrase has another mark
  useEffect(() => {
    if (!isChosen) return;
    const mark = item.current?.querySelector("mark");
    (mark ?? item.current)?.scrollIntoView({ block: mark ? "center" : "nearest" });
  }, [isChosen, sought]);
  const label = { task: "Harness", thought: "Thinking", said: "", call: tool }[kind];
  const gist =
    kind === "call"
      ? (input.description ?? input.title ?? input.steps ?? Object.values(input)[0] ?? "")
      : text.replace(/^#+ /, "");
  const summary = (
    <>
      <b>
        <Highlighted text={label ?? ""} sought={kind === "call" ? sought : ""} />
      </b>{" "}
      {isError && <span className="tag is-failed">error</span>} <span>{oneLine(gist, 160)}</span>
    </>
  );
  return (
    <li className={`is-${kind}${isChosen ? " chosen" : ""}`} ref={item}>
      <Link to={addressOf.transcript(name, number)} title={`Entry ${number}`} aria-current={isChosen || undefined}>
        {new Date(at).toLocaleTimeString(undefined, { hour12: false })}
      </Link>
      <div>
        {kind === "said" ? (
          sought ? (
            <p className="verbatim">
              <Highlighted text={text} sought={sought} />
            </p>
          ) : (
            <Markdown text={text} />
          )
        ) : (
          <Fold summary={summary} startsOpen={isChosen}>
            <dl className="call">
              {[...Object.entries(input), [kind === "call" ? "answer" : "text", text || "Nothing"]].map(
                ([field, value = ""]) => (
                  <div key={field}>
                    <dt>{field}</dt>
                    <dd>
                      <pre>
                        <Highlighted text={value} sought={sought} />
                      </pre>
                    </dd>
                  </div>
                ),
              )}
            </dl>
          </Fold>
        )}
        {pictures.length > 0 && (
          <div className="pictures">
            {[...new Set(pictures)].map((file, index) => (
              <Picture key={file} file={file} caption={`Picture ${index + 1} of entry ${number}`} />
            ))}
          </div>
        )}
      </div>
    </li>
  );
});
