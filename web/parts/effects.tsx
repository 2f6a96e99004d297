import { Fragment, type ReactNode } from "react";
import type { CheckResult } from "../../src/domain/checks/check.ts";
import { Experiment } from "../../src/domain/checks/effects.ts";
import { EXPERIMENT_SHOWS, effectsByKind, survivedText } from "../../src/domain/views/effects.ts";
import { capitalised } from "../words.ts";

/** What each proving action did. */
export function EffectsOf({ result }: { result: CheckResult }): ReactNode {
  return result.effects?.map((effects) => {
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
  });
}

/** Each experiment, and whether the proof faced it. One that it failed would have made it no proof. */
export function Experiments({ survived }: { survived: Experiment[] }): ReactNode {
  return (
    <div className="experiments">
      <h4>How the check was tested when it was saved</h4>
      <ul>
        {Experiment.options.map((name) => (
          <li key={name} className={survived.includes(name) ? undefined : "quiet"}>
            <span className={survived.includes(name) ? "pip" : "pip is-empty"} aria-hidden="true" />
            {capitalised(EXPERIMENT_SHOWS[name])}: {survived.includes(name) ? "shown" : "not tried"}
          </li>
        ))}
      </ul>
    </div>
  );
}

/** The same at a glance. */
export function Strength({ survived }: { survived: Experiment[] }): ReactNode {
  const words = survivedText(survived);
  return (
    words && (
      <span className="strength" role="img" aria-label={words} title={words}>
        {Experiment.options.map((name) => (
          <span key={name} className={survived.includes(name) ? "pip" : "pip is-empty"} />
        ))}
      </span>
    )
  );
}
