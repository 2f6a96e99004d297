import type { ReactNode } from "react";
import type { CheckResult } from "../../src/domain/checks/check.ts";
import type { Step } from "../../src/domain/checks/steps.ts";
import type { Replay } from "../../src/domain/views/types.ts";
import { EffectsOf } from "./effects.tsx";
import { Fold } from "./fold.tsx";
import { Picture } from "./picture.tsx";

type Problem = NonNullable<CheckResult["problem"]>;

/** One check on one round: its pictures and steps, and at a failure all that the page showed, logged and asked for. */
export function ReplayOf({ replay: { id, check, setup, result } }: { replay: Replay }): ReactNode {
  const { problem, pictures } = result ?? {};
  const hasFailed = problem !== undefined && result?.status !== "vacuous";
  return (
    <article className="replay">
      <h3>
        <span className="id">{id}</span> {check.title}{" "}
        <span className={`tag is-${result?.status ?? "unverified"}`}>{result?.status ?? "not replayed"}</span>
      </h3>
      {pictures && (
        <div className="pictures">
          {pictures.before && <Picture file={pictures.before} caption="Before the action" />}
          {pictures.after && (
            <Picture
              file={pictures.after}
              caption={hasFailed ? "At the failure" : pictures.before ? "After it" : "At the end"}
            />
          )}
        </div>
      )}
      {setup && (
        <Fold summary={`First, the set-up "${check.use}"`}>
          <Steps steps={setup} />
        </Fold>
      )}
      {problem?.step === 0 && <Difference problem={problem} />}
      <Steps steps={check.steps} problem={problem} />
      {result && <EffectsOf result={result} />}
      {hasFailed && (
        <div className="logs">
          <Log title="Console" lines={problem.console ?? problem.log} none="Nothing was logged." />
          <Log title="Network" lines={problem.network} none="No request was recorded." />
        </div>
      )}
    </article>
  );
}

function Steps({ steps, problem }: { steps: readonly Step[]; problem?: Problem }): ReactNode {
  const stoppedAt = problem?.step ?? Number.POSITIVE_INFINITY;
  return (
    <ol className="steps">
      {steps.map((step, index) => {
        const { do: action, expect, proves, ...fields }: Record<string, unknown> = step;
        const number = index + 1;
        return (
          <li key={number} className={number === stoppedAt ? "stopped" : number > stoppedAt ? "unreached" : undefined}>
            <b>{action ? String(action) : `expect ${expect}`}</b>
            {Object.entries(fields).map(([name, value]) => (
              <span key={name}>
                {" "}
                {name !== "target" && <i>{name} </i>}
                <code>{(typeof value === "string" && value ? value : JSON.stringify(value)).slice(0, 500)}</code>
              </span>
            ))}{" "}
            {proves === true && <span className="tag">the action under test</span>}
            {problem && number === stoppedAt && <Difference problem={problem} />}
          </li>
        );
      })}
    </ol>
  );
}

function Difference({ problem: { expected, actual, message } }: { problem: Problem }): ReactNode {
  const isAllSaid = message === `Expected ${expected}, but saw ${actual}.`;
  return (
    <div className="difference">
      {expected !== undefined && (
        <dl>
          <dt>Expected</dt>
          <dd>{expected}</dd>
          <dt>Actual</dt>
          <dd>{actual}</dd>
        </dl>
      )}
      {!isAllSaid && <p>{message}</p>}
    </div>
  );
}

function Log({ title, lines = [], none }: { title: string; lines?: string[]; none: string }): ReactNode {
  return (
    <div>
      <h4>{title}</h4>
      {lines.length > 0 ? <pre>{lines.join("\n")}</pre> : <p className="quiet">{none}</p>}
    </div>
  );
}
