import { useQuery } from "@tanstack/react-query";
import { structuredPatch } from "diff";
import type { ReactNode } from "react";
import { counted } from "../../src/domain/util/text.ts";
import { changesBetween } from "../../src/domain/views/changes.ts";
import { addressOf } from "../../src/domain/views/routes.ts";
import type { FileChange, FileContents } from "../../src/domain/views/types.ts";
import { type Source, useDetail, useRun, useSource } from "../data/source.ts";
import { Fold } from "../parts/fold.tsx";
import { useReplace } from "../parts/link.tsx";
import { RoundChoice } from "../parts/round-choice.tsx";
import { Some } from "../parts/some.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { roundWord } from "../words.ts";

const FILES_OPEN = 8;
const PATIENCE_MS = 2000;

export function Changes(asked: { from?: number; to?: number }): ReactNode {
  const run = useRun();
  const go = useReplace();
  const built = run.rounds.filter(({ isBuilt }) => isBuilt).map(({ number }) => number);
  const query = useDetail("changes", "all", built.length);
  const { to = run.roundInWorkspace ?? 0, from = Math.max(0, to - 1) } = asked;
  if (built.length === 0 || ![from, to].every((round) => round === 0 || built.includes(round))) {
    return (
      <div className="sheet">
        <Empty title="There is no code to compare">It shows here once the {roundWord(run)} is built.</Empty>
      </div>
    );
  }
  return (
    <div className="sheet">
      <div className="toolbar">
        <h2>Changes to the code</h2>
        <div className="actions">
          <RoundChoice label="From" value={from} withStart onChange={(round) => go(addressOf.changes(round, to))} />
          <RoundChoice label="To" value={to} withStart onChange={(round) => go(addressOf.changes(from, round))} />
        </div>
      </div>
      <Loaded query={query}>
        {(changes) => <Files key={`${from} ${to}`} files={changesBetween(changes, from, to)} />}
      </Loaded>
    </div>
  );
}

function Files({ files }: { files: FileChange[] }): ReactNode {
  // An edit says more than a new file, of which the harness too adds many.
  const isEdit = ({ before, after }: FileChange): number => Number(Boolean(before && after));
  const editsFirst = files.toSorted((first, second) => isEdit(second) - isEdit(first));
  return (
    <>
      <p className="quiet">
        {files.length === 0 ? "No file differs." : `${counted(files.length, "file differs", "files differ")}.`}
      </p>
      <Some of={editsFirst} first={200}>
        {(shown) =>
          shown.map((file, index) => (
            <Fold
              key={file.path}
              className="file"
              startsOpen={index < FILES_OPEN}
              summary={
                <>
                  <code>{file.path}</code> {!file.before && <span className="tag is-passed">added</span>}
                  {!file.after && <span className="tag is-failed">deleted</span>}
                </>
              }
            >
              <Diff file={file} />
            </Fold>
          ))
        }
      </Some>
    </>
  );
}

interface Line {
  kind: "added" | "removed" | "same" | "gap";
  before?: number;
  after?: number;
  text: string;
}

/** The lines of a unified diff, or why there are none. */
async function linesOf({ detail }: Source, file: FileChange): Promise<Line[] | string> {
  const read = async (id?: string): Promise<FileContents> => (id ? detail("file", id) : { text: "" });
  const [old, current] = await Promise.all([read(file.before), read(file.after)]);
  if ("unshown" in old) return old.unshown;
  if ("unshown" in current) return current.unshown;
  const patch = structuredPatch("", "", old.text, current.text, "", "", { context: 3, timeout: PATIENCE_MS });
  if (!patch) return "Too much of it changed to compare.";
  if (patch.hunks.length === 0) return "There is no line to show.";
  return patch.hunks.flatMap(({ oldStart, newStart, lines }, index): Line[] => {
    let [before, after] = [oldStart, newStart];
    const own = lines.map((line): Line => {
      const text = line.slice(1);
      if (line.startsWith("+")) return { kind: "added", after: after++, text };
      if (line.startsWith("-")) return { kind: "removed", before: before++, text };
      return line.startsWith(" ") ? { kind: "same", before: before++, after: after++, text } : { kind: "gap", text };
    });
    return index > 0 ? [{ kind: "gap", text: "…" }, ...own] : own;
  });
}

function Diff({ file }: { file: FileChange }): ReactNode {
  const source = useSource();
  const query = useQuery({
    queryKey: [source.base, "diff", file.before, file.after],
    queryFn: () => linesOf(source, file),
  });
  return (
    <Loaded query={query}>
      {(lines) =>
        typeof lines === "string" ? (
          <p className="quiet">{lines}</p>
        ) : (
          <Some of={lines} first={300}>
            {(shown) => (
              <div className="diff">
                {shown.map(({ kind, before, after, text }, index) => (
                  // biome-ignore lint/suspicious/noArrayIndexKey: a diff never changes
                  <div key={index} className={kind}>
                    <span>{before}</span>
                    <span>{after}</span>
                    <span>{{ added: "+", removed: "−", same: "", gap: "" }[kind]}</span>
                    <code>{text}</code>
                  </div>
                ))}
              </div>
            )}
          </Some>
        )
      }
    </Loaded>
  );
}
