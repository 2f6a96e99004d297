import type { ReactNode } from "react";
import { addressOf } from "../../src/domain/views/routes.ts";
import type { RoundView, Score } from "../../src/domain/views/types.ts";
import { MarkScore } from "../actions/marks.tsx";
import { useRun } from "../data/source.ts";
import { capitalised, roundWord } from "../words.ts";
import { Link } from "./link.tsx";

const isShort = ({ score, threshold = 0 }: Score): boolean => score < threshold;

/** A small chart for each dimension: a bar for each round, against the line that it must reach. */
export function ScoreCharts(): ReactNode {
  const run = useRun();
  const given = run.rounds.flatMap(({ number, scores }) => scores.map((score) => ({ number, ...score })));
  if (given.length === 0) return null;
  return (
    <section>
      <h2>
        Scores by {roundWord(run)} <small>a model's opinion, from 1 to 10</small>
      </h2>
      <div className="score-charts">
        {[...new Set(given.map(({ name }) => name))].map((dimension) => {
          const own = given.filter(({ name }) => name === dimension);
          const threshold = own.at(-1)?.threshold;
          return (
            <div key={dimension}>
              <h3>
                {capitalised(dimension)} {threshold && <small>needs {threshold}</small>}
              </h3>
              <div className="bars">
                {own.map((each) => (
                  <Link
                    key={each.number}
                    to={addressOf.round(each.number)}
                    className={isShort(each) ? "short" : undefined}
                  >
                    <span className="unseen">{dimension} </span>
                    <b>{each.score}</b>
                    <span className="unseen"> in {roundWord(run)} </span>
                    <span className="track">
                      {threshold && <span className="threshold" style={{ bottom: `${threshold * 10}%` }} />}
                      <span className="bar" style={{ height: `${each.score * 10}%` }} />
                    </span>
                    <small>{each.number}</small>
                  </Link>
                ))}
              </div>
            </div>
          );
        })}
      </div>
    </section>
  );
}

export function ScoreLine({ scores }: { scores: Score[] }): ReactNode {
  return (
    <ul className="score-line">
      {scores.map((each) => (
        <li key={each.name} className={isShort(each) ? "short" : undefined}>
          {each.name} <b>{each.score}</b>
          {isShort(each) && <span className="unseen"> of the {each.threshold} needed</span>}
        </li>
      ))}
    </ul>
  );
}

export function ScoreReasons({ round }: { round: RoundView }): ReactNode {
  return (
    <ul className="score-reasons">
      {round.scores.map((each) => (
        <li key={each.name}>
          <b className={isShort(each) ? "score short" : "score"}>{each.score}</b>
          <div>
            <h3>
              {capitalised(each.name)} {each.threshold && <small>needs {each.threshold}</small>}
            </h3>
            <p>{each.reason}</p>
            {round.isReviewed && <MarkScore round={round.number} score={each} />}
          </div>
        </li>
      ))}
    </ul>
  );
}
