import { expect, test } from "vitest";
import { proofOf } from "./action-groups.ts";

const [goto, click, wait] = [
  { do: "goto", path: "/" },
  { do: "click", target: "button" },
  { do: "wait", ms: 1 },
];
const sees = { expect: "present", target: "p" };
const marked = (step) => ({ ...step, proves: true });

test.each([
  ["the marked actions", [click, sees, marked(click), sees, marked(click)], { isMarked: true, at: [3, 5] }],
  ["the action that a marked wait serves", [goto, click, marked(wait), sees], { isMarked: true, at: [2] }],
  ["an action with an expectation, if none is marked", [goto, sees, click, click, wait, sees], { at: [4] }],
  ["missing where no expectation follows an action", [sees, click], { at: [], onlyLooks: false }],
  ["not needed by a check that only looks", [goto, wait, sees], { at: [], onlyLooks: true }],
])("the proof is %s", (_, steps, expected) => {
  const proof = proofOf(steps);
  expect({ ...proof, at: proof.groups.map(({ number }) => number) }).toMatchObject(expected);
});
