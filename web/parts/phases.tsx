import type { ReactNode } from "react";
import { dollars } from "../../src/domain/state/spend.ts";
import { duration } from "../../src/domain/util/text.ts";
import { useRun } from "../data/source.ts";
import { Some } from "./some.tsx";

export function Phases(): ReactNode {
  const { phases, overview } = useRun();
  return (
    <Some of={phases} first={14}>
      {(shown) => (
        <table className="figures">
          <caption>Time and cost by phase</caption>
          <thead>
            <tr>
              <th scope="col">Phase</th>
              <th scope="col">Time</th>
              <th scope="col">Cost</th>
            </tr>
          </thead>
          <tbody>
            {shown.map(({ title, activeMs, waitedMs, usd }) => (
              <tr key={title}>
                <th scope="row">
                  {title}
                  {waitedMs >= 1000 && <small> waited {duration(waitedMs)}</small>}
                </th>
                <td>{duration(activeMs)}</td>
                <td>{dollars(usd)}</td>
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row">Total</th>
              <td>{duration(overview.activeMs)}</td>
              <td>{dollars(overview.summary.spendUsd)}</td>
            </tr>
          </tfoot>
        </table>
      )}
    </Some>
  );
}
