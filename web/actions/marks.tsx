import type { ReactNode } from "react";
import type { Mark } from "../../src/domain/qa/mark.ts";
import type { Score } from "../../src/domain/views/types.ts";
import { useRun } from "../data/source.ts";
import { Action, Reason } from "./action.tsx";

const WHAT_IT_DOES = "A mark changes nothing in this run. whetstone calibrate holds the evaluator to it.";

export const markInWords = (mark: Mark): string =>
  mark.about === "verdict"
    ? `${mark.criterion} should have ${mark.shouldPass ? "passed" : "failed"}`
    : `${mark.dimension} should have been ${mark.score}`;

function Marked({ mark }: { mark: Mark | undefined }): ReactNode {
  return (
    mark && (
      <p className="marked">
        <b>You marked this: {markInWords(mark)}.</b> {mark.reason}
      </p>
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
          <select name="should" defaultValue={hasPassed ? "fail" : "pass"}>
            <option value="pass">passed</option>
            <option value="fail">failed</option>
          </select>
        </label>
        <Reason label="What you saw" />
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
        <Reason label="Why" />
      </Action>
    </>
  );
}
