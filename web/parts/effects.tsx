import { Fragment, type ReactNode } from "react";
import type { CheckResult } from "../../src/domain/checks/check.ts";
import { effectsByKind, survivedText } from "../../src/domain/views/effects.ts";

/** What each proving action did, and the experiments that the proof survived. */
export function EffectsOf({ result }: { result: CheckResult }): ReactNode {
  const survived = survivedText(result);
  return (
    <>
      {result.effects?.map((effects) => {
        const kinds = effectsByKind(effects, true);
        return (
          <div key={effects.step} className="effects">
            <h4>What step {effects.step} did</h4>
            {kinds.length === 0 && <p className="quiet">It sent no request, and changed no data and no text.</p>}
            <dl>
              {kinds.map(([label, items]) => (
                <Fragment key={label}>
                  <dt>{label}</dt>
                  <dd>{items.join("\n")}</dd>
                </Fragment>
              ))}
            </dl>
          </div>
        );
      })}
      {survived && <p className="quiet">Tested when it was saved: {survived}</p>}
    </>
  );
}
