import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import type { Replay, Walkthrough } from "../../src/domain/views/types.ts";
import { useRun } from "../data/source.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Figure } from "../parts/picture.tsx";
import { Difference, Steps } from "../parts/steps.tsx";
import { Instant } from "./action.tsx";

/** Replays a check on its round's code, and shows the page after each action. */
export function StepThrough({ replay, round }: { replay: Replay; round: number | undefined }): ReactNode {
  const [walkthrough, setWalkthrough] = useState<Walkthrough>();
  if (!useRun().hasCode) return null;
  return (
    <>
      <Instant
        action={{ do: "walk", check: replay.id, round }}
        failure="The check was not replayed"
        busy="Replaying…"
        onDone={(result) => setWalkthrough(result.walkthrough)}
      >
        Step through it
      </Instant>
      {walkthrough && (
        <Dialog title={replay.check.title} className="walkthrough" onClose={() => setWalkthrough(undefined)}>
          <Stepper replay={replay} {...walkthrough} />
        </Dialog>
      )}
    </>
  );
}

function Stepper({ replay: { check, result }, pictures, problem }: Walkthrough & { replay: Replay }): ReactNode {
  const [index, setIndex] = useState(0);
  const list = useRef<HTMLElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is for when the picture changes
  useEffect(() => void list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }), [index]);
  const shown = pictures[index];
  const move = (by: number): void => setIndex(Math.max(0, Math.min(pictures.length - 1, index + by)));
  const isFailure = problem && index === pictures.length - 1;
  const moment = isFailure ? "At the failure" : shown?.step ? `After step ${shown.step}` : "At the start";
  const caption = `${moment}, picture ${index + 1} of ${pictures.length}`;
  const isAsRecorded = (problem?.step ?? -1) === (result?.status === "failed" ? result.problem?.step : -1);

  function onKeyDown({ key, target }: KeyboardEvent): void {
    // An enlarged picture is scrolled with the same keys.
    if (!(target as Element).closest(".enlarged")) move({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0);
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys are a shortcut for the two buttons inside
    <div className="stepper" onKeyDown={onKeyDown}>
      <div className="stack">
        <div className="actions">
          <button type="button" onClick={() => move(-1)}>
            Previous
          </button>
          <button type="button" className="main" onClick={() => move(1)}>
            Next
          </button>
          <span role="status" className="unseen">
            {shown && caption}
          </span>
        </div>
        {shown ? (
          <Figure caption={caption}>
            <img src={shown.url} alt={moment} />
          </Figure>
        ) : (
          <p className="no-picture">The check opened no page.</p>
        )}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section aria-label="Steps" ref={list} tabIndex={0}>
        <p className="quiet">
          This is a new replay, from fresh data and with no model. It {problem ? "failed" : "passed"}
          {isAsRecorded ? ", as in the run." : ", unlike the one in the run. It changes no verdict."}
        </p>
        {problem?.step === 0 && <Difference problem={problem} />}
        <Steps
          steps={check.steps}
          problem={problem}
          current={{ after: pictures[index - 1]?.step ?? 0, upTo: shown?.step ?? 0 }}
        />
      </section>
    </div>
  );
}
