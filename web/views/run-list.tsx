import type { ReactNode } from "react";
import { dollars } from "../../src/domain/state/spend.ts";
import { oneLine } from "../../src/domain/util/text.ts";
import type { ListedRun } from "../../src/domain/views/types.ts";
import { useRunList } from "../data/server.ts";
import { Stamp } from "../parts/signs.tsx";
import { Empty, Loaded, Problem } from "../parts/states.tsx";
import { dateAndTime, passCount } from "../words.ts";

export function RunList(): ReactNode {
  const query = useRunList();
  return (
    <>
      <div className="masthead on-stone">
        <h1>All runs</h1>
      </div>
      {query.error && query.data && <Problem error={query.error} />}
      <div className="sheet">
        <Loaded query={query}>
          {(runs) =>
            runs.length > 0 ? (
              <ul className="runs">{runs.map(line)}</ul>
            ) : (
              <Empty title="There are no runs yet">
                <a href="#/new">Start a build.</a> With no key, <code>whetstone demo</code> makes a run to look at.
              </Empty>
            )
          }
        </Loaded>
      </div>
    </>
  );
}

function line(listed: ListedRun): ReactNode {
  if ("damage" in listed) {
    return (
      <li key={listed.run}>
        <span className="stamp is-failed">damaged</span>
        <p className="quiet">{listed.damage}</p>
      </li>
    );
  }
  const { summary, brief, startedAt, isDemo } = listed;
  return (
    <li key={summary.run}>
      <Stamp outcome={summary.outcome} />
      <div>
        <a href={`#/runs/${summary.run}`}>{oneLine(brief, 140)}</a>
        <small>
          {dateAndTime(startedAt)} · {summary.run}
          {isDemo && " · demo"}
        </small>
      </div>
      <span>{Object.values(summary.criteria).some(Boolean) && passCount(summary.criteria)}</span>
      <b>{dollars(summary.spendUsd)}</b>
    </li>
  );
}
