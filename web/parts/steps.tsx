import type { ReactNode } from "react";
import type { CheckResult } from "../../src/domain/checks/check.ts";
import type { Step } from "../../src/domain/checks/steps.ts";

type Problem = NonNullable<CheckResult["problem"]>;

interface StepsProps {
  steps: readonly Step[];
  problem?: Problem | undefined;
  /** The numbers of the steps that a picture beside them shows. */
  current?: { after: number; upTo: number };
}

export function Steps({ steps, problem, current }: StepsProps): ReactNode {
  const stoppedAt = problem?.step ?? Number.POSITIVE_INFINITY;
  return (
    <ol className="steps">
      {steps.map((step, index) => {
        const { do: action, expect, proves, ...fields }: Record<string, unknown> = step;
        const number = index + 1;
        return (
          <li
            key={number}
            className={number === stoppedAt ? "stopped" : number > stoppedAt ? "unreached" : undefined}
            aria-current={current && number > current.after && number <= current.upTo ? "step" : undefined}
          >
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

export function Difference({ problem: { expected, actual, message } }: { problem: Problem }): ReactNode {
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
