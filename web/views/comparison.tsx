import type { ReactNode } from "react";
import { addressOf } from "../../src/domain/views/routes.ts";
import { useRun } from "../data/source.ts";
import { Link, useReplace } from "../parts/link.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Picture } from "../parts/picture.tsx";
import { RoundChoice } from "../parts/round-choice.tsx";
import { capitalised, isDesign, roundName, roundWord } from "../words.ts";
import { HeadToHead, RoundResult, RoundTags } from "./rounds.tsx";

export function Comparison({ first, second }: { first: number; second: number }): ReactNode {
  const run = useRun();
  const go = useReplace();
  const isShown = (round: number): boolean => round === first || round === second;
  const verdicts = run.comparisons.filter((each) => isShown(each.first) && isShown(each.second));
  return (
    <div className="sheet">
      <div className="toolbar">
        <h2>Side by side</h2>
        <div className="actions">
          <RoundChoice label="Left" value={first} onChange={(round) => go(addressOf.comparison(round, second))} />
          <RoundChoice label="Right" value={second} onChange={(round) => go(addressOf.comparison(first, round))} />
          {!run.isTestOnly && (
            <Link className="button" to={addressOf.changes(first, second)}>
              Compare their code
            </Link>
          )}
        </div>
      </div>
      <HeadToHead title="The judge's verdict" comparisons={verdicts} />
      {isDesign(run) && verdicts.length === 0 && <p className="quiet">No judge has compared these two.</p>}
      <div className="pair">
        <Side number={first} />
        <Side number={second} />
      </div>
    </div>
  );
}

/** Its four children are the rows that the two sides share. */
function Side({ number }: { number: number }): ReactNode {
  const run = useRun();
  const round = run.rounds[number - 1];
  if (!round) return <p className="quiet">There is no such {roundWord(run)}.</p>;
  const pictures = round.pictures.map(({ file, caption }) => (
    <Picture key={caption} file={file} caption={capitalised(caption)} />
  ));
  return (
    <div>
      <div className="stack">
        <h3>
          <Link to={addressOf.round(number)}>{roundName(run, number)}</Link> <RoundTags round={round} />
        </h3>
        <RoundResult round={round} />
      </div>
      <div>{pictures[0]}</div>
      <Markdown text={round.review ?? "It has no review."} />
      <div className="stack">{pictures.slice(1)}</div>
    </div>
  );
}
