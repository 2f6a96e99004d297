import type { ReactNode } from "react";
import { type Mark, subjectOf } from "../../src/domain/qa/mark.ts";
import type { Score } from "../../src/domain/views/types.ts";
import { useRun } from "../data/source.ts";
import { Action, Instant } from "./action.tsx";
import { Words } from "./form.tsx";

const WHAT_IT_DOES = "A mark changes nothing in this run. Calibration holds the evaluator to it.";

export const markInWords = (mark: Mark): string =>
  mark.about === "verdict"
    ? `${mark.criterion} should have ${mark.shouldPass ? "passed" : "failed"}`
    : `${mark.dimension} should have been ${mark.score}`;

export function RemoveMark({ mark }: { mark: Mark }): ReactNode {
  const action = { do: "unmark", subject: subjectOf(mark) } as const;
  return (
    <Instant action={action} failure="The mark was not removed" busy="Removing…" className="more">
      Remove the mark
    </Instant>
  );
}

function Marked({ mark }: { mark: Mark | undefined }): ReactNode {
  return (
    mark && (
      <div className="marked">
        <b>You marked this: {markInWords(mark)}.</b> {mark.reason} <RemoveMark mark={mark} />
      </div>
    )
  );
}

export function MarkVerdict({
  round,
  criterion,
  hasPassed,
}: {
  round: number;
  criterion: string;
  hasPassed: boolean;
}): ReactNode {
  const mark = useRun()
    .marks.filter((each) => each.about === "verdict")
    .find((each) => each.round === round && each.criterion === criterion);
  return (
    <>
      <Action
        label={mark ? "Change your mark" : "Mark as wrong"}
        title={`The verdict on ${criterion} in round ${round}`}
        submit="Save the mark"
        action={(field) => ({
          do: "mark",
          mark: { about: "verdict", round, criterion, shouldPass: field("should") === "pass", reason: field("reason") },
        })}
      >
        <p>{WHAT_IT_DOES}</p>
        <label>
          It should have
          <select name="should" defaultValue={(mark?.shouldPass ?? !hasPassed) ? "pass" : "fail"}>
            <option value="pass">passed</option>
            <option value="fail">failed</option>
          </select>
        </label>
        <Words label="What you saw" given={mark?.reason} />
      </Action>
      <Marked mark={mark} />
    </>
  );
}

export function MarkScore({ round, score: { name, score } }: { round: number; score: Score }): ReactNode {
  const mark = useRun()
    .marks.filter((each) => each.about === "score")
    .find((each) => each.round === round && each.dimension === name);
  return (
    <>
      <Marked mark={mark} />
      <Action
        label={mark ? `Change your mark on ${name}` : `Mark ${name} as wrong`}
        title={`The score of ${score} for ${name}`}
        submit="Save the mark"
        className="more"
        action={(field) => ({
          do: "mark",
          mark: { about: "score", round, dimension: name, score: Number(field("score")), reason: field("reason") },
        })}
      >
        <p>{WHAT_IT_DOES}</p>
        <label>
          Your score, from 1 to 10
          <input name="score" type="number" min={1} max={10} defaultValue={mark?.score} required />
        </label>
        <Words label="Why" given={mark?.reason} />
      </Action>
    </>
  );
}
