import { expect, test } from "vitest";
import { keepsExpectations, whyNoProof } from "./proof.ts";

const STORY = { id: "F1.1", story: true };
const proof = [
  { do: "click", target: "button", proves: true },
  { expect: "present", target: "li" },
];
const seed = { do: "storage", local: { notes: "[1]" } };
const stub = (fields) => ({ do: "intercept", path: "/notes", ...fields });

test.each([seed, stub({ fail: true }), stub({ delay: 500 }), stub({ status: 503, json: {} }), stub({ status: 429 })])(
  "a proof may follow %j",
  (step) => expect(whyNoProof(STORY, { steps: [step, ...proof] })).toBeUndefined(),
);

test.each([stub({ json: [] }), stub({ text: "" }), stub({ status: 204 }), stub({ status: 401 })])(
  "no proof holds %j",
  (step) => expect(whyNoProof(STORY, { steps: [step, ...proof] })).toMatch(/stubs an answer/),
);

test("storage is not seeded after a proof, nor for content", () => {
  expect(whyNoProof(STORY, { steps: [...proof, seed] })).toMatch(/seeds storage/);
  expect(whyNoProof({ id: "F1.2", kind: "content" }, { steps: [seed, proof[1]] })).toMatch(/seeds storage/);
});

test("an amendment that seeds what was expected is not the same check", () => {
  expect(keepsExpectations({ steps: proof }, { steps: [seed, ...proof] })).toBe(false);
  expect(keepsExpectations({ steps: [seed, ...proof] }, { steps: [seed, ...proof] })).toBe(true);
});
