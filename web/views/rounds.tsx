import type { ReactNode } from "react";
import { startProblem } from "../../src/domain/qa/start-failure.ts";
import { oneLine } from "../../src/domain/util/text.ts";
import { addressOf } from "../../src/domain/views/routes.ts";
import type { RoundView, RunView } from "../../src/domain/views/types.ts";
import { useRun } from "../data/source.ts";
import { Link } from "../parts/link.tsx";
import { Image } from "../parts/picture.tsx";
import { ScoreLine } from "../parts/scores.tsx";
import { Empty } from "../parts/states.tsx";
import { isDesign, passCount, roundName, roundWord } from "../words.ts";

export function Rounds(): ReactNode {
  const run = useRun();
  const [previous, last] = run.rounds.filter(({ isBuilt }) => isBuilt).slice(-2);
  if (run.rounds.length === 0) {
    return (
      <div className="sheet">
        <Empty title={`No ${roundWord(run)} has begun`}>Each shows here with its picture and scores.</Empty>
      </div>
    );
  }
  return (
    <div className="sheet">
      <div className="toolbar">
        <h2>{isDesign(run) ? "Gallery" : "Rounds"}</h2>
        {previous && last && (
          <Link className="button" to={addressOf.comparison(previous.number, last.number)}>
            Compare two
          </Link>
        )}
      </div>
      <ul className="gallery">
        {run.rounds.map((round) => (
          <li key={round.number} className={round.number === run.roundInWorkspace ? "kept" : undefined}>
            <Link to={addressOf.round(round.number)}>
              {round.pictures[0] ? (
                <Image file={round.pictures[0].file} alt="" />
              ) : (
                <span className="no-picture">No picture</span>
              )}
              <h3>
                {roundName(run, round.number)} <RoundTags round={round} />
              </h3>
            </Link>
            <RoundResult round={round} />
            <p className="quiet">{oneLine((isDesign(run) ? round.review : round.handover) ?? "", 160)}</p>
          </li>
        ))}
      </ul>
      <HeadToHead title="How the best was chosen" comparisons={run.comparisons} />
    </div>
  );
}

export function HeadToHead({ title, comparisons }: { title: string } & Pick<RunView, "comparisons">): ReactNode {
  if (comparisons.length === 0) return null;
  return (
    <section>
      <h2>
        {title} <small>each pair in both orders, with no scores shown</small>
      </h2>
      <ul className="remarks">
        {comparisons.map(({ first, second, winner, reason }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the list only grows
          <li key={index}>
            <Link to={addressOf.comparison(first, second)}>
              {first} against {second}
            </Link>
            : {winner} was preferred.
            <small>{reason}</small>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function RoundTags({
  round: { number, direction, startFailure, isBuilt, isReviewed },
}: {
  round: RoundView;
}): ReactNode {
  const { roundInWorkspace, isTestOnly } = useRun();
  return (
    <>
      {direction && <span className={`tag is-${direction.choice}`}>{direction.choice}</span>}{" "}
      {startFailure !== undefined && <span className="tag is-failed">{startProblem(startFailure)}</span>}{" "}
      {!isReviewed && <span className="tag is-unverified">{isBuilt ? "not tested" : "not built"}</span>}{" "}
      {number === roundInWorkspace && !isTestOnly && <span className="tag is-passed">in the workspace</span>}
    </>
  );
}

export function RoundResult({ round: { stage, counts, weightedScore, scores } }: { round: RoundView }): ReactNode {
  return (
    <>
      {counts && (
        <p>
          <b>{passCount(counts)}</b>
          {stage && ` in ${stage}`}
        </p>
      )}
      {weightedScore !== undefined && (
        <p>
          <b>{weightedScore.toFixed(1)}</b> weighted
        </p>
      )}
      {scores.length > 0 && <ScoreLine scores={scores} />}
    </>
  );
}
